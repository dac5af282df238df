#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "cluster_status/os/files.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/text/unicode.h"
#include "command.h"
#include "output.h"

namespace cs::commands {
namespace {

struct CaptureFlags {
  refresh::ClusterChoice choice;
  std::string folder;
};

ExitCode run_capture(const CaptureFlags& flags) {
  const std::string& folder = flags.folder;
  if (!os::list_dir(folder).empty()) {
    throw std::runtime_error(fmt::format("{} is not empty; name a new folder", folder));
  }
  const refresh::ChosenClusters clusters = refresh::choose_clusters(flags.choice);
  const refresh::Reading reading =
      refresh::read_one(clusters, 0, {.force = true, .wait = true, .wait_for_all = true});
  if (reading.report.failure) {
    tell_failure(reading.report, /*with_name=*/false);
    return ExitCode::ClusterUnreadable;
  }

  if (const std::error_code error = os::make_dirs(folder, 0777)) {
    throw std::runtime_error(fmt::format("Cannot make {}: {}", folder, error.message()));
  }
  const scheduler::Capture anonymous =
      clusters.first().scheduler->anonymise(reading.capture, *reading.report.snapshot);
  for (const auto& [section, part] : anonymous.parts) {
    write_output(fmt::format("{}/{}", folder, section.name), part.text.view);
  }
  os::print(
      "Saved. Partition, QOS, feature and GPU names are kept: "
      "look the files over before you share them.\n");
  os::print(fmt::format("To replay: MOCK_DIR={} cluster-status --swiftbar\n", printable(folder)));
  return ExitCode::Success;
}

}  // namespace

void add_capture(CLI::App& program, Outcome& outcome) {
  const auto flags = std::make_shared<CaptureFlags>();
  CLI::App* command = program.add_subcommand(
      "capture",
      "Save what the cluster says, anonymised, for a bug report\n"
      "It makes a MOCK_DIR in which user, account, job and host names are replaced.");
  command->add_option("DIR", flags->folder, "A new folder")->required();
  add_cluster_flags(*command, flags->choice);
  command->callback([flags, &outcome] { outcome.exit_code = run_capture(*flags); });
}

}  // namespace cs::commands
