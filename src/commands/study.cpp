#include "study.h"

#include "cluster_status/os/process.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/event_log.h"
#include "past.h"

namespace cs::commands {

void Study::add_filters_to(Options& options) {
  options.choice("--case", values["case"], {"job", "workflow", "account"},
                 "A case is a job, a group of dependent jobs, or an account and group");
  options.text("--since", values["since"], "Only jobs submitted from this date, or as long ago as 7d")
      .text("--until", values["until"], "Only jobs submitted before this date");
  options.text("--account", values["account"], "Only these accounts")
      .text("--user", values["user"], "Only these users")
      .text("--partition", values["partition"], "Only these partitions");
  options.flag("--pseudonyms", pseudonyms, "Replace the names of users, accounts, groups, jobs and commands");
}

bool Study::filters() const {
  return pseudonyms || values.at("case") != "job" ||
         any(Strings{"since", "until", "account", "user", "partition"},
             [&](const auto& name) { return !values.at(name).empty(); });
}

mining::Notion Study::notion() const {
  const std::string& name = values.at("case");
  if (!one_of(name, {"job", "workflow", "account"})) wrong_call("case must be job, workflow or account");
  return name == "job" ? mining::Notion::Job : name == "workflow" ? mining::Notion::Workflow : mining::Notion::Account;
}

mining::Method Study::method() const {
  const std::string& window = values.at("batch-window");
  const mining::Method method{to_double(values.at("noise")).value_or(-1), to_count(values.at("batch-size")).value_or(0),
                              parse_span(to_count(window) ? window + "m" : window).value_or(0)};
  if (method.noise < 0 || method.noise > 1) wrong_call("noise must be a number from 0 to 1");
  if (method.batch_jobs < 2) wrong_call("batch-size must be a whole number from 2 up");
  if (method.batch_seconds < 1) wrong_call("batch-window must be minutes, or a time such as 90s or 2h");
  return method;
}

std::vector<LoggedJob> Study::jobs(const Clusters& clusters, bool all) const {
  const auto moment = [&](const char* name) {
    return values.at(name).empty() ? std::nullopt : std::optional(read_moment(name, values.at(name)));
  };
  const JobFilter filter{moment("since"), moment("until"), split_list(values.at("account")),
                         split_list(values.at("user")), split_list(values.at("partition"))};
  const auto store = open_history(clusters.first());
  auto found = store ? store->jobs(all ? "" : history_name(clusters.first()).host, filter) : std::vector<LoggedJob>();
  if (pseudonyms) mining::pseudonymise(found);
  return found;
}

std::string export_log(View format, const Study& study, const std::vector<LoggedJob>& jobs) {
  return (format == "csv"   ? views::log_csv
          : format == "xes" ? views::log_xes
                            : views::log_ocel)(mining::make_log(jobs, study.notion()), jobs);
}

std::string draw_graph(const std::string& dot) {
  os::Result result = os::run({{"dot", "-Tsvg"}, 20'000, {}, dot});
  if (!result.ok()) fail("Graphviz cannot draw the model: {}", result.cause());
  return std::move(result.out);
}

std::string mining_page(mining::Analysis analysis, const std::vector<LoggedJob>& jobs, views::AnalysisPage extras) {
  try {
    extras.graph_svg = draw_graph(views::graph_dot(analysis));
    if (analysis.net.transitions.size() > 400)
      fail("The Petri net is too large to draw; filter the log, or raise the noise");
    extras.net_svg = draw_graph(views::net_dot(analysis));
  } catch (const std::runtime_error& error) {
    analysis.notes.emplace_back(error.what());
  }
  return views::analysis_page(analysis, jobs, extras);
}

}  // namespace cs::commands
