#include "cluster_status/os/files.h"
#include "cluster_status/text/format.h"
#include "commands.h"
#include "study.h"

namespace cs::commands {

int export_events(const Strings& arguments) {
  Choice choice;
  Study study;
  std::string format, output;
  Options options("export", "The history's job events, for PM4Py, ProM or a spreadsheet.");
  options
      .choice("--format", format, {"csv", "xes", "ocel"},
              "The default follows the file's ending (.xes, .json), and else is csv")
      .text("-o,--output", output, "Write this file, in place of standard output");
  study.add_filters_to(options);
  choice.add_to(options);
  options.parse(arguments);
  if (format.empty())
    format = output.ends_with(".xes") ? "xes" : output.ends_with(".json") || output.ends_with("ocel") ? "ocel" : "csv";
  const Clusters clusters = choose(choice);
  const auto jobs = study.jobs(clusters, choice.cluster.empty());
  if (!choice.demo && !os::exists(clusters.first().history_db))
    fail("Nothing is recorded in {}; run: cluster-status record --since 7d", clusters.first().history_db);
  if (jobs.empty()) warn("no job matches");
  write_output(output, export_log(format, study, jobs));
  return 0;
}

}  // namespace cs::commands
