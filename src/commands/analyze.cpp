#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "cluster_status/history/records.h"
#include "cluster_status/mining/analysis.h"
#include "cluster_status/mining/csv_log.h"
#include "cluster_status/mining/drawings.h"
#include "cluster_status/mining/event_log.h"
#include "cluster_status/mining/findings.h"
#include "cluster_status/mining/mining_parameters.h"
#include "cluster_status/mining/pages.h"
#include "cluster_status/mining/saved_jobs.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/scheduler/registry.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "command.h"
#include "mining_flags.h"
#include "output.h"

namespace cs::commands {
namespace {

struct AnalyzeFlags {
  refresh::ClusterChoice choice;
  mining::MiningParameters parameters;
  std::string log_file;
  std::string columns;
  mining::DateForm dates = mining::DateForm::Unknown;
  bool json = false;
  std::string output;
  std::string json_file;
  std::string pnml;
  std::string dot;
  std::string svg;
};

os::SharedText read_log_text(const std::string& path) {
  constexpr size_t kLargestLog = 4096 * os::kMebibyte;
  if (path != "-") {
    if (const auto text = os::map_file(path, kLargestLog)) return *text;
  } else if (auto text = os::read_standard_input()) {
    return os::SharedText::from(std::move(*text));
  }
  if (os::last_error() != std::errc::file_too_large) {
    throw UsageError(fmt::format("cannot read {}: {}", path, os::last_error().message()));
  }
  throw UsageError(fmt::format(
      "cannot read {}: a log may have 4 GB in a file, and 256 MB from a pipe or a device", path));
}

// An event log's header decides, since its activities may well be a scheduler's states.
bool is_from_accounting(std::string_view bytes) {
  constexpr size_t kHead = os::kMebibyte;
  const std::string head = decode_text_file(bytes.substr(0, kHead));
  return !mining::has_csv_log_header(head) && scheduler::looks_like_saved_log(head);
}

// A file that is named like a net, or like JSON, gets that and no page.
void redirect_output_by_ending(AnalyzeFlags& flags) {
  const std::string ending =
      ending_of_output(flags.output, {"html", "htm", "json", "pnml", "dot", "gv", "svg"});
  const std::map<std::string, std::string*> files{{"json", &flags.json_file},
                                                  {"pnml", &flags.pnml},
                                                  {"dot", &flags.dot},
                                                  {"gv", &flags.dot},
                                                  {"svg", &flags.svg}};
  std::string* const* file = find_value(files, ending);
  if (file == nullptr) return;
  if (!(*file)->empty()) {
    throw UsageError(
        fmt::format("{} and {} would both be the same drawing; name one", flags.output, **file));
  }
  **file = std::exchange(flags.output, "");
}

void write_analysis(const AnalyzeFlags& flags, const mining::Analysis& analysis,
                    const std::vector<history::LoggedJob>& jobs) {
  const auto json = [&] { return to_json_line(mining::analysis_json(analysis, jobs)); };
  if (!flags.pnml.empty()) {
    write_output(flags.pnml, mining::net_pnml(analysis));
  }
  if (!flags.dot.empty()) {
    write_output(flags.dot, mining::net_dot(analysis));
  }
  if (!flags.json_file.empty()) {
    write_output(flags.json_file, json());
  }
  if (!flags.output.empty()) {
    write_output(flags.output, mining::standalone_page(analysis, jobs, flags.parameters.notion()));
  }
  if (!flags.svg.empty()) {
    write_output(flags.svg, mining::draw_dot(mining::net_dot(analysis)));
  }

  const bool stdout_is_taken = equals_any("-", {flags.pnml, flags.dot, flags.svg, flags.output});
  if (!stdout_is_taken) {
    os::print(flags.json ? json() : mining::analysis_text(analysis, jobs));
  }
}

void analyze_saved_jobs(const AnalyzeFlags& flags, std::string_view bytes) {
  const mining::MiningParameters& parameters = flags.parameters;
  const std::string text = decode_text_file(bytes);
  mining::SavedJobList list;
  const scheduler::SavedLogGaps gaps =
      scheduler::read_saved_jobs({.text = text, .name = flags.log_file, .columns = flags.columns},
                                 std::bind_front(&mining::SavedJobList::add, &list));
  if (list.empty()) {
    throw std::runtime_error(fmt::format("{} has no jobs; steps do not count", flags.log_file));
  }
  const history::JobFilter filter = parameters.filter();
  if (gaps.lacks_times &&
      (filter.since || filter.until || parameters.notion() != mining::CaseNotion::Job)) {
    throw UsageError(
        fmt::format("--since, --until and --case need times, which {} lacks", flags.log_file));
  }
  if (gaps.lacks_dependencies && parameters.notion() == mining::CaseNotion::Workflow) {
    throw UsageError(
        fmt::format("--case workflow needs the column SubmitLine, which {} lacks", flags.log_file));
  }

  std::vector<history::LoggedJob> jobs = list.finish(filter);
  if (parameters.pseudonyms) {
    mining::pseudonymise(jobs);
  }
  mining::EventLog log = mining::make_log(jobs, parameters.notion());
  if (log.cases.empty()) {
    throw std::runtime_error(fmt::format("No job in {} matches", flags.log_file));
  }
  // All that is found in jobs, beyond their states, goes by their times.
  if (gaps.lacks_times) {
    jobs.clear();
  }
  mining::Analysis analysis = mining::analyse(std::move(log), jobs, parameters.method());
  analysis.filter = parameters.filter_text();
  analysis.knows_times = !gaps.lacks_times;
  analysis.knows_dependencies = !gaps.lacks_dependencies;
  append(analysis.notes, gaps.notes);
  write_analysis(flags, analysis, jobs);
}

void analyze_event_log(const AnalyzeFlags& flags, std::string_view bytes) {
  if (flags.parameters.select_jobs()) {
    throw UsageError(
        "--case, --pseudonyms and the filters are for jobs, and this --log is of events");
  }
  mining::EventLog log = mining::read_csv_log(bytes, flags.log_file, flags.dates);
  if (log.cases.empty()) {
    throw std::runtime_error(fmt::format("{} has no events", flags.log_file));
  }
  write_analysis(flags, mining::analyse(std::move(log), {}, flags.parameters.method()), {});
}

void analyze_file(const AnalyzeFlags& flags) {
  const os::SharedText text = read_log_text(flags.log_file);
  if (text.view.size() > 100 * os::kMebibyte) {
    os::print_error(fmt::format("Reading {} MB...\n", text.view.size() / os::kMebibyte));
  }
  if (!flags.columns.empty() || is_from_accounting(text.view)) {
    analyze_saved_jobs(flags, text.view);
  } else {
    analyze_event_log(flags, text.view);
  }
}

void run_analyze(AnalyzeFlags flags) {
  const mining::MiningParameters& parameters = flags.parameters;
  const mining::Method method = parameters.method();
  redirect_output_by_ending(flags);
  if (!flags.log_file.empty()) {
    analyze_file(flags);
    return;
  }

  const auto jobs = parameters.load_jobs(refresh::choose_clusters(flags.choice));
  mining::EventLog log = mining::make_log(jobs, parameters.notion());
  if (log.cases.empty() && parameters.select_jobs()) {
    throw std::runtime_error("No job in the history matches");
  }
  if (log.cases.empty()) {
    throw std::runtime_error("No job is recorded yet; run: cluster-status record --since 7d");
  }
  mining::Analysis analysis = mining::analyse(std::move(log), jobs, method);
  analysis.filter = parameters.filter_text();
  if (flags.choice.demo) {
    analysis.notes.emplace_back(refresh::kDemoNote);
  }
  write_analysis(flags, analysis, jobs);
}

}  // namespace

void add_analyze(CLI::App& program, Outcome& /*outcome*/) {
  const auto flags = std::make_shared<AnalyzeFlags>();
  mining::MiningParameters& parameters = flags->parameters;
  const std::map<std::string, mining::DateForm> forms{{"dmy", mining::DateForm::DayFirst},
                                                      {"mdy", mining::DateForm::MonthFirst},
                                                      {"days", mining::DateForm::SpreadsheetDays},
                                                      {"seconds", mining::DateForm::Seconds}};
  const auto set_dates = [flags, forms](const std::string& name) { flags->dates = forms.at(name); };

  CLI::App* command = program.add_subcommand(
      "analyze", "Mine the job log: the process model, waits, batches and anomalies");
  CLI::Option* log =
      command
          ->add_option(
              "--log", flags->log_file,
              "Mine a file saved from the accounting, or a CSV of case, activity and timestamp")
          ->type_name("FILE");
  add_columns_flag(*command, flags->columns)->needs(log);
  command
      ->add_option_function<std::string>("--dates", set_dates,
                                         "With --log: how to read 3/4/2026, or 46095")
      ->check(CLI::IsMember(forms))
      ->type_name("dmy|mdy|days|seconds");
  add_job_selection_flags(*command, parameters);
  command
      ->add_option("--noise", parameters.noise,
                   "Leave out behaviour rarer than this share; 0 keeps all")
      ->capture_default_str();
  command
      ->add_option("--batch-size", parameters.batch_size,
                   "A batch is this many jobs of one account")
      ->capture_default_str();
  command->add_option("--batch-window", parameters.batch_window, "within this time")
      ->capture_default_str();
  command->add_flag("--json", flags->json, "Print JSON");
  command
      ->add_option(
          "-o,--output", flags->output,
          "Write a page of charts; by its ending, JSON or the Petri net as .pnml, .dot or .svg")
      ->type_name("FILE");
  command->add_option("--pnml", flags->pnml, "Write the Petri net as PNML")->type_name("FILE");
  command->add_option("--dot", flags->dot, "as DOT")->type_name("FILE");
  command->add_option("--svg", flags->svg, "as SVG, through Graphviz")->type_name("FILE");
  add_cluster_flags(*command, flags->choice);
  command->callback([flags] { run_analyze(*flags); });
}

}  // namespace cs::commands
