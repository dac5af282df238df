#include <memory>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "cluster_status/heatmap/heat_map.h"
#include "cluster_status/heatmap/parameters.h"
#include "cluster_status/model/report.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "command.h"
#include "output.h"

namespace cs::commands {
namespace {

constexpr const char* kHeatmapHelp = R"(Parameters, as in the server's addresses:
  --mode svg|html           The default is html, or svg for a file that ends in .svg
  --search TEXT             Only the nodes with this user, job, node name or type of GPU
  --cols N|all, --rows N    GPUs in a row; with all, how many rows. Without, no node is wrapped
  --names=0                 Leave out the names of nodes and their types of GPU
  --size PIXELS|N%|full|fill|w|h
  --key, --usericon         On for html, off for svg; =0 or =1 decides
  --showhostname, --showjob, --showclass, --showidle, --showall
  --showuser NAME,...       Outline and label these users' jobs
  --rangeinterval TIME      The longest span of a job's mean (1d)
  --fast=0, --avgweight N   Use the job's whole run, with N% (60) of the weight on what came earlier
)";

struct HeatmapFlags {
  refresh::ClusterChoice choice;
  std::string output;
  /// One for each --refresh: its number, or an empty text.
  std::vector<std::string> refresh_values;
};

ExitCode run_heatmap(const HeatmapFlags& flags, const std::vector<std::string>& parameters) {
  const refresh::ChosenClusters clusters = refresh::choose_clusters(flags.choice);
  const refresh::Cluster& cluster = clusters.first();
  heatmap::MapOptions options = heatmap::default_map_options(cluster.settings);
  if (ending_of_output(flags.output, {"html", "htm", "svg"}) == "svg") {
    options.format = heatmap::MapOptions::Format::Svg;
  }
  heatmap::set_map_parameters(options, parameters);
  for (const std::string& value : flags.refresh_values) {
    if (!value.empty()) {
      heatmap::set_map_parameter(options, "refresh", value);
    }
  }

  const bool force = contains(flags.refresh_values, "");
  const Report report =
      refresh::read_one(clusters, 0,
                        {.force = force, .wait = true, .wait_for_all = true, .with_all_jobs = true})
          .report;
  if (report.failure) {
    tell_failure(report, /*with_name=*/false);
    return ExitCode::ClusterUnreadable;
  }
  const heatmap::HeatMap map = heatmap::draw_heat_map(cluster, report, options);
  write_output(flags.output, map.text);
  if (!cluster.settings.demo) {
    warn_all(map.notes);
  }
  return ExitCode::Success;
}

}  // namespace

void add_heatmap(CLI::App& program, Outcome& outcome) {
  const auto flags = std::make_shared<HeatmapFlags>();
  CLI::App* command =
      program.add_subcommand("heatmap",
                             "A map of every GPU, as SVG or HTML\n"
                             "Each is a square that shows who holds it, and how hard it works.");
  command->footer(kHeatmapHelp);
  command->add_option("-o,--output", flags->output, "Write this file, in place of standard output")
      ->type_name("FILE");
  add_cluster_flags(*command, flags->choice);
  // Here --refresh is also the page's parameter, so it may take a number.
  command->remove_option(command->get_option("--refresh"));
  command
      ->add_option("--refresh",
                   "Ask the cluster now; with a number, seconds between the page's reloads (300)")
      ->expected(0, 1)
      ->take_all()
      ->each([flags](const std::string& value) { flags->refresh_values.push_back(value); });
  // All other words are parameters, which the heat map reads.
  command->allow_extras();
  command->callback([flags, command, &outcome] {
    outcome.exit_code = run_heatmap(*flags, command->remaining());
  });
}

}  // namespace cs::commands
