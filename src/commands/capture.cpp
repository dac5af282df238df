#include "cluster_status/os/files.h"
#include "cluster_status/slurm/anonymise.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/unicode.h"
#include "clusters.h"
#include "commands.h"

namespace cs::commands {

int capture(const Strings& arguments) {
  Choice choice;
  Options options(
      "capture DIR",
      "Saves what Slurm says as a MOCK_DIR for a bug report, with user, account, job and host names replaced.");
  choice.add_to(options);
  const Strings words = options.parse(arguments, Options::Rest::Words);
  if (words.size() != 1) wrong_call("capture needs one folder");
  const std::string& folder = words[0];
  if (!os::list_dir(folder).empty()) fail("{} is not empty; name a new folder", folder);
  const refresh::Reading reading = read_or_quit(choose(choice), {true});
  if (const std::string cause = os::make_dirs(folder, 0777); !cause.empty()) fail("Cannot make {}: {}", folder, cause);
  for (const auto& [section, text] : slurm::anonymise(reading.capture, *reading.report.snapshot))
    write_output(fill("{}/{}", folder, name_of(section)), text);
  os::print(
      fill("Saved. Partition, QOS, feature and GPU names are kept: look the files over before you share them.\nTo "
           "replay: MOCK_DIR={} cluster-status --swiftbar\n",
           printable(folder)));
  return 0;
}

}  // namespace cs::commands
