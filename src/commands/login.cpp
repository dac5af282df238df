#include "cluster_status/os/process.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/unicode.h"
#include "clusters.h"
#include "commands.h"

namespace cs::commands {
namespace {

// The desktop card has no terminal of its own; macOS opens one for a file that ends in .command.
int open_window(const Clusters& clusters) {
  const std::string path = clusters.first().cache_dir + "/sign-in.command";
  Strings words{"env", "CLUSTER_WIDGET_CONF=" + clusters.config.path, os::own_path(), "login"};
  if (clusters.places[0] > 0) words.insert(words.end(), {"--cluster", std::to_string(clusters.places[0])});
  os::make_dirs(clusters.first().cache_dir);
  if (const std::string cause = os::replace_file(path, {"#!/bin/sh\nexec ", shell_line(words), "\n"}, 0700);
      !cause.empty())
    fail("Cannot write {}: {}", path, cause);
  const os::Result result = os::run({{"open", "-a", "Terminal", path}});
  if (!result.ok()) fail("Cannot open Terminal: {}", result.cause());
  return 0;
}

}  // namespace

int login(const Strings& arguments) {
  Choice choice;
  bool window = false;
  Options options("login",
                  "Opens the shared ssh connection by hand, so that ssh can ask for a password, a second factor or a "
                  "host key.\nThe card and the menu then use that connection for as long as it lives.");
  options.flag("--window", window, "Do it in a new Terminal window (macOS)");
  choice.add_to(options);
  options.parse(arguments);
  const Clusters clusters = choose(choice);
  if (window) return open_window(clusters);
  int status = 0;
  for (size_t i = 0; i < clusters.size(); ++i) {
    const Settings& settings = clusters.config.clusters[i];
    if (settings.local || settings.simulated()) {
      os::print(printable(settings.id()) + " is not reached by ssh, so needs no sign-in.\n");
    } else if (refresh::sign_in(settings) != 0) {
      os::print_error(fill("cluster-status: ssh did not sign in to {}\n", printable(settings.ssh_host)));
      status = kNo;
    } else {
      const Report report = read_one(clusters, i, {true, true}).report;
      os::print(fill("Signed in to {}.\n", printable(settings.ssh_host)));
      if (report.failure) tell_failure(report, false);
      if (report.failure && status == 0) status = kUnreadable;
    }
  }
  return status;
}

}  // namespace cs::commands
