#include <memory>
#include <string>
#include <utility>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "cluster_status/config/config.h"
#include "cluster_status/model/failure.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/refresh/publisher.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "command.h"
#include "output.h"

namespace cs::commands {
namespace {

struct PublishFlags {
  std::string folder;
  std::string groups;
  bool once = false;
};

ExitCode run_publish(const PublishFlags& flags) {
  constexpr unsigned kOthersMayWrite = 0002;
  if (flags.folder.empty()) {
    throw UsageError("publish needs a folder");
  }
  const Config config = load_config();
  warn_all(config.warnings);
  os::catch_signals();
  refresh::Publisher publisher(config.clusters.front(), flags.folder, split_list(flags.groups));
  if ((os::permissions_of(flags.folder).value_or(0) & kOthersMayWrite) != 0) {
    warn(fmt::format("Anyone may write in {}, and so falsify the snapshot", flags.folder));
  }

  // Only a change is told, so that a journal stays short.
  std::string told;
  do {
    const Failure failure = publisher.publish();
    if (os::stop_requested()) return flags.once ? ExitCode::No : ExitCode::Success;
    const std::string news = failure ? fmt::format("{}. {}", failure.message, failure.remedy)
                                     : fmt::format("Published in {}", printable(flags.folder));
    if (std::exchange(told, news) != news) {
      failure ? tell_error(news) : tell_note(news);
    }
    if (flags.once) return failure ? ExitCode::ClusterUnreadable : ExitCode::Success;
  } while (publisher.wait());
  return ExitCode::Success;
}

}  // namespace

void add_publish(CLI::App& program, Outcome& outcome) {
  const auto flags = std::make_shared<PublishFlags>();
  CLI::App* command =
      program.add_subcommand("publish",
                             "Read the cluster once for all its users\n"
                             "Run it on a login node. Users then set SNAPSHOT_DIR to the folder.");
  command->add_option("DIR", flags->folder, "A folder that every user can read")->required();
  command->add_flag("--once", flags->once, "Write one snapshot, and exit");
  command
      ->add_option("--groups", flags->groups,
                   "Also publish the partitions that are only for these groups")
      ->type_name("A,B");
  command->callback([flags, &outcome] { outcome.exit_code = run_publish(*flags); });
}

}  // namespace cs::commands
