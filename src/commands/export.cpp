#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "cluster_status/mining/log_export.h"
#include "cluster_status/mining/mining_parameters.h"
#include "cluster_status/os/files.h"
#include "cluster_status/refresh/clusters.h"
#include "command.h"
#include "mining_flags.h"
#include "output.h"

namespace cs::commands {
namespace {

struct ExportFlags {
  refresh::ClusterChoice choice;
  mining::MiningParameters parameters;
  std::optional<mining::LogFormat> format;
  std::string output;
};

mining::LogFormat format_of_output(std::string_view path) {
  const std::string ending = ending_of_output(path, {"csv", "xes", "json", "ocel", "jsonocel"});
  if (ending.empty() || ending == "csv") return mining::LogFormat::Csv;
  return ending == "xes" ? mining::LogFormat::Xes : mining::LogFormat::Ocel;
}

void run_export(const ExportFlags& flags) {
  const mining::LogFormat format = flags.format ? *flags.format : format_of_output(flags.output);
  const refresh::ChosenClusters clusters = refresh::choose_clusters(flags.choice);
  const auto jobs = flags.parameters.load_jobs(clusters);
  const std::string& path = clusters.first().settings.history_db;
  if (!flags.choice.demo && !os::exists(path)) {
    throw std::runtime_error(
        fmt::format("Nothing is recorded in {}; run: cluster-status record --since 7d", path));
  }
  if (jobs.empty()) {
    warn("no job matches");
  }

  write_output(flags.output, mining::export_log(format, jobs, flags.parameters.notion()));
}

}  // namespace

void add_export(CLI::App& program, Outcome& /*outcome*/) {
  const auto flags = std::make_shared<ExportFlags>();
  const std::map<std::string, mining::LogFormat> formats{{"csv", mining::LogFormat::Csv},
                                                         {"xes", mining::LogFormat::Xes},
                                                         {"ocel", mining::LogFormat::Ocel}};
  const auto set_format = [flags, formats](const std::string& name) {
    flags->format = formats.at(name);
  };

  CLI::App* command = program.add_subcommand(
      "export",
      "The job log as CSV, XES or OCEL\n"
      "These are the history's job events, for PM4Py, ProM or a spreadsheet.");
  command
      ->add_option_function<std::string>(
          "--format", set_format,
          "The default follows the file's ending (.xes, .json), and else is csv")
      ->check(CLI::IsMember(formats))
      ->type_name("csv|xes|ocel");
  command->add_option("-o,--output", flags->output, "Write this file, in place of standard output")
      ->type_name("FILE");
  add_job_selection_flags(*command, flags->parameters);
  add_cluster_flags(*command, flags->choice);
  command->callback([flags] { run_export(*flags); });
}

}  // namespace cs::commands
