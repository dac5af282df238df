#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "cluster_status/config/settings.h"
#include "cluster_status/model/report.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/process.h"
#include "cluster_status/os/system.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/unicode.h"
#include "command.h"
#include "output.h"
#include "window.h"

namespace cs::commands {
namespace {

struct LoginFlags {
  refresh::ClusterChoice choice;
  bool window = false;
};

ExitCode sign_in_to(const refresh::ChosenClusters& clusters, size_t index) {
  const refresh::Cluster& cluster = clusters.list[index];
  const Settings& settings = cluster.settings;
  if (!settings.uses_ssh()) {
    os::print(printable(settings.id()) + " is not reached by ssh, so needs no sign-in.\n");
    return ExitCode::Success;
  }
  if (!refresh::sign_in(cluster)) {
    tell_error("ssh did not sign in to " + settings.ssh_host);
    return ExitCode::No;
  }

  const Report report = refresh::read_one(clusters, index, {.force = true, .wait = true}).report;
  os::print(fmt::format("Signed in to {}.\n", printable(settings.ssh_host)));
  if (!report.failure) return ExitCode::Success;
  tell_failure(report, /*with_name=*/false);
  return ExitCode::ClusterUnreadable;
}

ExitCode run_login(const LoginFlags& flags) {
  const refresh::ChosenClusters clusters = refresh::choose_clusters(flags.choice);
  if (flags.window) {
    run_in_new_window(clusters, "sign-in", {"login"});
    return ExitCode::Success;
  }
  ExitCode worst = ExitCode::Success;
  for (size_t i = 0; i < clusters.list.size(); ++i) {
    const ExitCode code = sign_in_to(clusters, i);
    if (worst == ExitCode::Success || code == ExitCode::No) {
      worst = code;
    }
  }
  return worst;
}

}  // namespace

void add_login(CLI::App& program, Outcome& outcome) {
  const auto flags = std::make_shared<LoginFlags>();
  CLI::App* command = program.add_subcommand(
      "login",
      "Sign in by hand, for sites with two factors\n"
      "It opens the shared ssh connection, so that ssh can ask for a password, a second factor "
      "or a host key.\nThe card and the menu then use that connection for as long as it lives.");
  command->add_flag("--window", flags->window, "Do it in a new Terminal window (macOS)");
  add_cluster_flags(*command, flags->choice);
  command->callback([flags, &outcome] { outcome.exit_code = run_login(*flags); });
}

}  // namespace cs::commands
