#include "cluster_status/os/files.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/quote.h"
#include "commands.h"
#include "study.h"

namespace cs::commands {
namespace {

// Beyond this the page links to nothing, and stays small enough to open.
constexpr Int kMostEmbeddedEvents = 20'000;

mining::Log read_log_file(const std::string& path, View dates) {
  const auto bytes = path == "-" ? os::Bytes(os::read_input()) : os::map_file(path, size_t{4} << 30);
  if (!bytes) wrong_call("cannot read {}: {}", path, os::last_error());
  if (bytes->view.size() > 100 << 20) os::print_error(fill("Reading {} MB...\n", bytes->view.size() >> 20));
  using mining::DateOrder;
  const std::map<View, DateOrder> orders{{"", DateOrder::Unknown},
                                         {"dmy", DateOrder::DayFirst},
                                         {"mdy", DateOrder::MonthFirst},
                                         {"days", DateOrder::Days},
                                         {"seconds", DateOrder::Seconds}};
  return mining::read_csv_log(bytes->view, path, orders.at(dates));
}

std::string whole_page(mining::Analysis analysis, const Study& study, const std::vector<LoggedJob>& jobs) {
  views::AnalysisPage extras;
  const auto embed = [&](const char* name, const std::string& text) {
    extras.downloads.emplace_back(name, "data:application/octet-stream;base64," + base64(text));
  };
  embed("net.pnml", views::net_pnml(analysis));
  if (!jobs.empty() && analysis.events > kMostEmbeddedEvents)
    analysis.notes.emplace_back("The log is too large to include; get it with: cluster-status export");
  for (const auto& [name, format] : {std::pair("log.csv", "csv"), {"log.xes", "xes"}, {"log.ocel.json", "ocel"}}) {
    if (!jobs.empty() && analysis.events <= kMostEmbeddedEvents) embed(name, export_log(format, study, jobs));
  }
  return mining_page(std::move(analysis), jobs, extras);
}

}  // namespace

int analyze(const Strings& arguments) {
  Choice choice;
  Study study;
  bool json = false;
  std::string file, dates, output, pnml, dot, svg;
  Options options("analyze", "Mines the history's job events: the process model, waits, batches and anomalies.");
  options.text("--log", file, "Mine this CSV file instead; it needs case, activity and timestamp columns")
      .choice("--dates", dates, {"dmy", "mdy", "days", "seconds"}, "With --log: how to read 3/4/2026, or 46095");
  study.add_filters_to(options);
  options.text("--noise", study.values["noise"],
               "Leave out behaviour rarer than this share (default 0.2); 0 keeps all");
  options.text("--batch-size", study.values["batch-size"], "A batch is this many jobs of one account (default 15)")
      .text("--batch-window", study.values["batch-window"], "within this time (default 15m)");
  options.flag("--json", json, "Print JSON")
      .text("-o,--output", output, "Write a page of charts; or the Petri net, if the name ends in .pnml, .dot or .svg");
  options.text("--pnml", pnml, "Write the Petri net as PNML")
      .text("--dot", dot, "as DOT")
      .text("--svg", svg, "as SVG, through Graphviz");
  choice.add_to(options);
  options.parse(arguments);
  const mining::Method method = study.method();
  if (!file.empty() && study.filters())
    wrong_call("--case, --pseudonyms and the filters are for the history, not for --log");
  for (const auto& [ending, target] : {std::pair(".pnml", &pnml), {".dot", &dot}, {".svg", &svg}}) {
    if (output.ends_with(ending)) std::swap(output, *target);
  }
  const auto jobs = file.empty() ? study.jobs(choose(choice), choice.cluster.empty()) : std::vector<LoggedJob>();
  mining::Log log = file.empty() ? mining::make_log(jobs, study.notion()) : read_log_file(file, dates);
  if (log.cases.empty())
    fail("{}", !file.empty()     ? file + " has no events"
               : study.filters() ? "No job in the history matches"
                                 : "No job is recorded yet; run: cluster-status record --since 7d");
  mining::Analysis analysis = mining::analyse(std::move(log), jobs, method);
  if (choice.demo && file.empty()) analysis.notes.emplace_back(kDemoNote);

  if (!pnml.empty()) write_output(pnml, views::net_pnml(analysis));
  if (!dot.empty()) write_output(dot, views::net_dot(analysis));
  if (!output.empty())
    write_output(output, json && output.ends_with(".json") ? views::analysis_json(analysis, jobs).dump() + "\n"
                                                           : whole_page(analysis, study, jobs));
  if (!svg.empty()) write_output(svg, draw_graph(views::net_dot(analysis)));
  if (!has(Strings{pnml, dot, svg, output}, "-"))
    os::print(json ? views::analysis_json(analysis, jobs).dump() + "\n" : views::analysis_text(analysis, jobs));
  return 0;
}

}  // namespace cs::commands
