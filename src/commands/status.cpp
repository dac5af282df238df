// The main job: the modes without a command.
#include "cluster_status/os/files.h"
#include "cluster_status/refresh/vpn.h"
#include "cluster_status/views/document.h"
#include "cluster_status/views/menu.h"
#include "clusters.h"
#include "commands.h"
#include "loops.h"

namespace cs::commands {
namespace {

int connect(const Choice& choice) {
  const Clusters clusters = choose(choice);
  os::catch_signals();
  const auto& all = clusters.config.clusters;
  // Without --cluster, old front ends mean the one VPN that there is.
  const auto found = std::find_if(all.begin(), all.end(), [](const Settings& settings) {
    return refresh::vpn_configured(settings) || refresh::vpn_connectable(settings);
  });
  const Settings& settings = found == all.end() ? all[0] : *found;
  refresh::Vpn vpn = settings.simulated() ? refresh::Vpn{read_one(clusters, 0, {}).report.vpn}
                                          : refresh::connect_vpn(settings, refresh::check_vpn(settings));
  if (vpn.connected()) return 0;
  if (found == all.end() && !settings.simulated())
    vpn.doubt = "No VPN is configured: set TB_CONFIG or VPN_CONNECT_COMMAND";
  if (os::is_terminal(2)) warn(vpn.doubt.empty() ? "The VPN did not connect: " + vpn.state : vpn.doubt);
  return kNo;
}

// These modes feed programs that break on anything but a document.
Overview read_overview(const Choice& choice) {
  try {
    os::catch_signals();
    const Clusters clusters = choose_quietly(choice);
    return overview_of(clusters, reports_of(read_all(clusters, {choice.refresh})));
  } catch (const std::exception& error) {
    Overview overview{{Report()}, "en", ""};
    overview.clusters[0].now = os::now();
    overview.clusters[0].failure = {"internal", fill("Internal error: {}", error.what()),
                                    "Please report it, with the output of: cluster-status capture DIR"};
    return overview;
  }
}

}  // namespace

int status(const Strings& arguments) {
  Choice choice;
  bool menu = false, plain = false, stream = false, following = false, watching = false, connecting = false,
       version = false, json = false, worker = false, waits = false;
  Options options(
      "[MODE] | COMMAND [...]",
      "Where are GPUs free on a Slurm cluster, and how are my jobs doing?\nWithout a mode it prints one JSON object.",
      command_list() + "\nSettings are in ~/.config/cluster-widget/config; see: man cluster-status\n");
  options.flag("--swiftbar", menu, "One SwiftBar menu; on a terminal, the same drawn for you");
  options.flag("--plain", plain, "The terminal view, even into a pipe");
  options.flag("--watch", watching, "The terminal view, redrawn in place; q quits, r refreshes");
  options.flag("--swiftbar-stream", stream, "One menu, with placeholders for the jobs' clocks");
  options.flag("--follow", following, "With --swiftbar-stream: a frame at each change, until stopped");
  options.flag("--connect", connecting, "Connect the VPN; exits 0 once it is connected");
  options.flag("--json", json, "One JSON object, as without a mode");
  choice.add_to(options);
  options.flag("--version", version, "Print the version")
      .flag("--worker", worker, "")
      .flag("--worker-waits", waits, "");
  options.parse(arguments);
  menu = menu || plain;
  if (version) return os::print("cluster-status " CLUSTER_STATUS_VERSION "\n") ? 0 : kNo;
  if (following && !stream) wrong_call("--follow goes with --swiftbar-stream");
  if (int{menu} + int{stream} + int{watching} + int{connecting} + int{json} > 1)
    wrong_call("choose one of --json, --swiftbar, --swiftbar-stream, --watch and --connect");
  if (worker) return read_one(choose(choice), 0, {choice.refresh, waits}).report.failure ? kUnreadable : 0;
  if (connecting) return connect(choice);
  if (following) return follow(choice);
  if (watching) return watch(choice);

  const Overview overview = read_overview(choice);
  if (!menu && !stream) {
    os::print(views::overview_json(overview).dump(os::is_terminal(1) ? 2 : -1) + "\n");
    return 0;
  }
  const auto drawn =
      views::build_menu(overview, {stream ? views::MenuStyle::Clock::Placeholder : views::MenuStyle::Clock::AsRead});
  const bool terminal = os::is_terminal(1);
  os::print(plain || (menu && terminal)
                ? views::terminal_text(drawn, terminal ? os::terminal_size().columns : 0, terminal && wants_colour())
                : views::swiftbar_text(drawn, os::own_path()));
  return 0;
}

}  // namespace cs::commands
