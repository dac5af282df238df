// The main job: the modes without a command.

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "cluster_status/config/settings.h"
#include "cluster_status/model/failure.h"
#include "cluster_status/model/report.h"
#include "cluster_status/model/vpn.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/system.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/refresh/tunnelblick.h"
#include "cluster_status/refresh/vpn_control.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/document.h"
#include "cluster_status/views/menu.h"
#include "cluster_status/views/status_line.h"
#include "cluster_status/views/swiftbar.h"
#include "cluster_status/views/terminal.h"
#include "command.h"
#include "loops.h"
#include "output.h"
#include "window.h"

namespace cs::commands {
namespace {

struct ModeFlags {
  refresh::ClusterChoice choice;
  bool swiftbar = false;
  bool plain = false;
  bool watch = false;
  bool line = false;
  std::optional<views::Lens> lens;
  bool stream = false;
  bool follow = false;
  bool connect = false;
  bool json = false;
  bool brief = false;
  bool version = false;
  bool worker = false;
  bool worker_waits = false;
  refresh::ReadOptions background;

  bool lists_every_job() const { return !(brief || swiftbar || plain || stream || line); }
};

// macOS decides for each app whether it may control Tunnelblick, so Terminal may do what the card
// may not.
void connect_in_terminal(refresh::ChosenClusters clusters, const refresh::Cluster& with_vpn) {
  clusters.list = {with_vpn};
  try {
    run_in_new_window(clusters, "connect", {"--connect"});
  } catch (const std::runtime_error& error) {
    tell_error(error.what());
  }
}

ExitCode connect_vpn(const refresh::ClusterChoice& choice) {
  const refresh::ChosenClusters clusters = refresh::choose_clusters(choice);
  os::catch_signals();
  // Without --cluster, old front ends mean the one VPN that there is.
  const auto with_vpn = std::ranges::find_if(clusters.list, [](const refresh::Cluster& cluster) {
    return refresh::is_vpn_configured(cluster.settings) ||
           refresh::is_vpn_connectable(cluster.settings);
  });
  const bool has_vpn = with_vpn != clusters.list.end();
  const Settings& settings = has_vpn ? with_vpn->settings : clusters.first().settings;

  VpnState vpn(VpnState::Status::NotConfigured,
               "No VPN is configured: set TB_CONFIG or VPN_CONNECT_COMMAND");
  if (settings.is_simulated()) {
    vpn = refresh::read_one(clusters, 0, {}).report.vpn;
  } else if (has_vpn) {
    vpn = refresh::bring_vpn_up(settings, refresh::read_vpn_state(settings));
  }
  if (vpn.is_connected()) return ExitCode::Success;
  if (os::errors_go_to_terminal()) {
    warn(vpn.doubt().empty() ? "The VPN did not connect: " + vpn.word() : vpn.doubt());
  } else if (has_vpn && refresh::was_denied_by_macos(vpn)) {
    connect_in_terminal(clusters, *with_vpn);
  }
  return ExitCode::No;
}

// The modes that use this feed programs that break on anything but a document.
Overview overview_whatever_happens(const ModeFlags& flags) {
  try {
    os::catch_signals();
    const refresh::ChosenClusters clusters = refresh::choose_clusters_leniently(flags.choice);
    const refresh::ReadOptions options{.force = flags.choice.refresh,
                                       .with_error_lines = !flags.line,
                                       .may_fold_jobs = !flags.lists_every_job(),
                                       .may_use_snapshot = true};
    return flags.line ? refresh::read_overview_at_once(clusters, options)
                      : refresh::read_overview(clusters, options);
  } catch (const std::exception& error) {
    const Failure failure{
        .kind = Failure::Kind::Internal,
        .message = fmt::format("Internal error: {}", error.what()),
        .remedy = "Please report it, with the output of: cluster-status capture DIR"};
    return {.clusters = {Report{.now = os::now(), .failure = failure}}};
  }
}

std::string text_for_people(const Overview& overview, views::Lens lens) {
  const int64_t width = os::terminal_size().columns;
  const views::Menu menu = views::build_menu(
      overview, {.surface = views::MenuStyle::Surface::Text, .lens = lens, .width = width});
  return views::terminal_text(menu, width, os::output_is_terminal() && os::wants_colour());
}

std::string document_for(const ModeFlags& flags) {
  using Clock = views::MenuStyle::Clock;
  const Overview overview = overview_whatever_happens(flags);
  const bool on_terminal = os::output_is_terminal();
  const views::Lens lens = flags.lens.value_or(views::Lens::Types);
  if (flags.line) return views::status_line(overview);
  if (flags.plain || (flags.swiftbar && on_terminal)) return text_for_people(overview, lens);
  if (!flags.swiftbar && !flags.stream) {
    const size_t most_jobs = flags.brief ? views::kJobsInBrief : views::kEveryJob;
    return on_terminal ? to_json_line(views::overview_json(overview, most_jobs), 2)
                       : views::overview_json_line(overview, most_jobs);
  }

  const Clock clock = flags.stream ? Clock::Placeholder : Clock::AsRead;
  return views::swiftbar_text(views::build_menu(overview, {.lens = lens, .clock = clock}),
                              os::own_path());
}

ExitCode run_mode(ModeFlags flags) {
  if (flags.version) {
    return os::print("cluster-status " CLUSTER_STATUS_VERSION "\n") ? ExitCode::Success
                                                                    : ExitCode::No;
  }
  if (flags.follow && !flags.stream) {
    throw UsageError("--follow goes with --swiftbar-stream");
  }
  flags.json = flags.json || flags.brief;
  const std::array modes{flags.swiftbar || flags.plain,
                         flags.stream,
                         flags.watch,
                         flags.connect,
                         flags.json,
                         flags.line};
  if (std::ranges::count(modes, true) > 1) {
    throw UsageError(
        "choose one of --json, --brief, --swiftbar, --swiftbar-stream, --watch, --line and "
        "--connect");
  }
  const bool is_bare = !contains(modes, true);
  if (flags.lens && (flags.json || flags.line || flags.connect)) {
    throw UsageError("--by goes with --plain, --watch or the menu");
  }
  // Nobody means JSON by it.
  flags.plain = flags.plain || (is_bare && flags.lens);

  if (flags.background.in_background) {
    refresh::ReadOptions options = flags.background;
    options.force = flags.choice.refresh;
    options.may_fold_jobs = true;
    options.may_use_snapshot = true;
    refresh::read_in_background(refresh::choose_clusters(flags.choice), options);
    return ExitCode::Success;
  }
  if (flags.worker) {
    const refresh::Reading reading = refresh::read_one(refresh::choose_clusters(flags.choice), 0,
                                                       {.force = flags.choice.refresh,
                                                        .wait = flags.worker_waits,
                                                        .may_fold_jobs = true,
                                                        .may_use_snapshot = !flags.worker_waits});
    return reading.report.failure ? ExitCode::ClusterUnreadable : ExitCode::Success;
  }
  if (flags.connect) return connect_vpn(flags.choice);
  if (flags.follow) {
    follow_menu(flags.choice, flags.lens.value_or(views::Lens::Types));
  } else if (flags.watch) {
    watch_menu(flags.choice, flags.lens.value_or(views::Lens::Types));
  } else {
    os::print(document_for(flags));
  }
  if (is_bare && !flags.plain && os::output_is_terminal() && os::errors_go_to_terminal()) {
    os::print_error(
        "That was JSON, for programs. To see the cluster, run: cluster-status --watch\n");
  }
  return ExitCode::Success;
}

}  // namespace

void add_modes(CLI::App& program, Outcome& outcome) {
  const auto flags = std::make_shared<ModeFlags>();
  program.footer("Settings are in ~/.config/cluster-widget/config; see: man cluster-status\n");
  program.add_flag("--swiftbar", flags->swiftbar,
                   "One SwiftBar menu; on a terminal, the same drawn for you");
  program.add_flag("--plain", flags->plain, "The terminal view, even into a pipe");
  program.add_flag("--watch", flags->watch, "The terminal view, live; ? shows the keys");
  const std::map<std::string, views::Lens> lenses{{"type", views::Lens::Types},
                                                  {"partition", views::Lens::Partitions},
                                                  {"node", views::Lens::Nodes}};
  const auto set_lens = [flags, lenses](const std::string& word) {
    std::string_view name = word;
    consume_suffix(name, "s");
    const views::Lens* lens = find_value(lenses, to_lower(name));
    if (lens == nullptr) {
      throw UsageError(
          fmt::format("--by takes type, partition or node, not \"{}\"", excerpt(word)));
    }
    flags->lens = *lens;
  };
  program.add_option_function<std::string>("--by", set_lens, "What those views list")
      ->type_name("type|partition|node");
  program.add_flag("--line", flags->line, "One short line for tmux or a prompt; it never waits");
  program.add_flag("--swiftbar-stream", flags->stream,
                   "One menu, with placeholders for the jobs' clocks");
  program.add_flag("--follow", flags->follow,
                   "With --swiftbar-stream: a frame at each change, until stopped");
  program.add_flag("--connect", flags->connect, "Connect the VPN; exits 0 once it is connected");
  program.add_flag("--json", flags->json, "One JSON object, as without a mode");
  program.add_flag("--brief", flags->brief,
                   "The same with only the first 200 of each list of jobs");
  add_cluster_flags(program, flags->choice);
  program.add_flag("--version", flags->version, "Print the version");
  program.add_flag(refresh::kWorkerFlag, flags->worker)->group("");
  program.add_flag(refresh::kWorkerWaitsFlag, flags->worker_waits)->group("");
  program.add_flag(refresh::kBackgroundFlag, flags->background.in_background)->group("");
  program.add_flag(refresh::kWithAllJobsFlag, flags->background.with_all_jobs)->group("");
  program.add_flag(refresh::kWithJobLogFlag, flags->background.with_job_log)->group("");
  program.callback([flags, &program, &outcome] {
    if (program.get_subcommands().empty()) {
      outcome.exit_code = run_mode(*flags);
    }
  });
}

}  // namespace cs::commands
