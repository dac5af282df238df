#include "cluster_status/views/analysis.h"

#include <array>
#include <cmath>
#include <set>

#include "cluster_status/text/format.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"

namespace cs::views {
namespace {

using mining::Analysis;
using mining::Tree;

constexpr std::array<View, 6> kOperators{"", "", "seq", "xor", "and", "loop"};
constexpr size_t kMostDrawnEdges = 60;

const std::string& name_of(const Strings& activities, int activity) {
  return activities.at(static_cast<size_t>(activity));
}
std::string seconds_text(double seconds) { return span_text(std::llround(seconds)); }

Json tree_json(const Tree& tree, const Strings& activities) {
  if (tree.children.empty()) return tree.activity < 0 ? Json() : Json(name_of(activities, tree.activity));
  Json json = Json::object({{"op", kOperators.at(static_cast<size_t>(tree.kind))}});
  json.set("children", Json::array(tree.children, [&](const Tree& child) { return tree_json(child, activities); }));
  return json;
}

struct JobFigures {
  Int accounts = 0;
  std::optional<double> dependent_share, mean_cpus, mean_memory, mean_gpus;
};

JobFigures figures_of(const std::vector<LoggedJob>& jobs) {
  const auto mean = [&](const auto& value_of) {
    double sum = 0;
    double count = 0;
    for (const auto& job : jobs) {
      const std::optional<Int> value = value_of(job);
      sum += static_cast<double>(value.value_or(0));
      count += value ? 1 : 0;
    }
    return count > 0 ? std::optional(sum / count) : std::nullopt;
  };
  std::set<View> accounts;
  for (const auto& job : jobs) accounts.insert(job.account);
  accounts.erase("");
  return {count_of(accounts), mean([](const LoggedJob& job) { return Int{!job.after.empty()}; }),
          mean(std::mem_fn(&LoggedJob::cpus)), mean(std::mem_fn(&LoggedJob::memory)),
          mean(std::mem_fn(&LoggedJob::gpus))};
}

// Graphviz also reads character references in labels.
std::string dot_label(View text) { return backslash_quoted(replace_all(text, "&", "&amp;")); }

}  // namespace

std::string tree_text(const Tree& tree, const Strings& activities) {
  if (tree.children.empty()) return tree.activity < 0 ? "τ" : name_of(activities, tree.activity);
  Strings children;
  for (const auto& child : tree.children) children.push_back(tree_text(child, activities));
  return fill("{}({})", kOperators.at(static_cast<size_t>(tree.kind)), join(children, ", "));
}

std::string net_pnml(const Analysis& analysis) {
  const auto& net = analysis.net;
  std::string text =
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<pnml><net id=\"net\" "
      "type=\"http://www.pnml.org/version-2009/grammar/pnmlcoremodel\"><page id=\"page\">\n";
  for (size_t place = 0; place < net.places; ++place)
    text += fill("<place id=\"p{0}\"><name><text>p{0}</text></name>{1}</place>\n", place,
                 place == 0 ? "<initialMarking><text>1</text></initialMarking>" : "");
  for (size_t i = 0; i < net.transitions.size(); ++i) {
    const auto& transition = net.transitions[i];
    const bool silent = transition.activity < 0;
    text += fill(
        "<transition id=\"t{}\"><name><text>{}</text></name>{}</transition>\n", i,
        silent ? "tau" : markup(name_of(analysis.activities, transition.activity)),
        silent ? fill(R"(<toolspecific tool="ProM" version="6.4" activity="$invisible$" localNodeID="t{}"/>)", i) : "");
    for (const size_t place : transition.in)
      text += fill("<arc id=\"p{0}t{1}\" source=\"p{0}\" target=\"t{1}\"/>\n", place, i);
    for (const size_t place : transition.out)
      text += fill("<arc id=\"t{1}p{0}\" source=\"t{1}\" target=\"p{0}\"/>\n", place, i);
  }
  return text +
         "</page><finalmarkings><marking><place "
         "idref=\"p1\"><text>1</text></place></marking></finalmarkings></net></pnml>\n";
}

std::string net_dot(const Analysis& analysis) {
  const auto& net = analysis.net;
  std::string text =
      "digraph net {\nrankdir=LR; ranksep=.25; nodesep=.2; node [fontname=Helvetica, fontsize=11]; edge "
      "[arrowsize=.6];\n";
  for (size_t place = 0; place < net.places; ++place)
    text += fill("p{} [shape={}, width=.22, fixedsize=true, label=\"{}\"];\n", place,
                 place == 1 ? "doublecircle" : "circle", place == 0 ? "●" : "");
  for (size_t i = 0; i < net.transitions.size(); ++i) {
    const auto& transition = net.transitions[i];
    text += transition.activity < 0
                ? fill("t{} [shape=box, style=filled, fillcolor=black, width=.08, height=.3, label=\"\"];\n", i)
                : fill("t{} [shape=box, height=.3, label={}];\n", i,
                       dot_label(fill("{} ({})", name_of(analysis.activities, transition.activity),
                                      analysis.occurrences[static_cast<size_t>(transition.activity)])));
    for (const size_t place : transition.in) text += fill("p{} -> t{};\n", place, i);
    for (const size_t place : transition.out) text += fill("t{} -> p{};\n", i, place);
  }
  return text + "}\n";
}

std::string graph_dot(const Analysis& analysis) {
  std::string text =
      "digraph follows {\nrankdir=LR; node [shape=box, style=rounded, height=.3, fontname=Helvetica, fontsize=11]; "
      "edge [fontname=Helvetica, fontsize=9, arrowsize=.6, color=\"#2f7fd0\"];\n";
  std::set<int> drawn;
  for (size_t i = 0; i < std::min(analysis.edges.size(), kMostDrawnEdges); ++i) {
    const auto& edge = analysis.edges[i];
    drawn.insert({edge.from, edge.to});
    text += fill(
        "a{} -> a{} [label=\"{}× {}\", penwidth={:.1f}];\n", edge.from, edge.to, edge.seconds.count,
        seconds_text(edge.seconds.median),
        0.6 + 3.0 * static_cast<double>(edge.seconds.count) / static_cast<double>(analysis.edges[0].seconds.count));
  }
  for (const int activity : drawn)
    text += fill("a{} [label={}];\n", activity, dot_label(name_of(analysis.activities, activity)));
  return text + "}\n";
}

std::vector<Strings> summary_rows(const Analysis& analysis, const std::vector<LoggedJob>& jobs) {
  std::vector<Strings> rows{
      {"Events", fill("{} in {} cases, {} variants", analysis.events, analysis.cases, analysis.variants)},
      {"Time", fill("{} to {}", local_text(analysis.first, "%F %H:%M"), local_text(analysis.last, "%F %H:%M"))},
      {"Fitness", fill("{:.3f} at noise {:g}; {} cases fit exactly", analysis.replay.fitness(), analysis.method.noise,
                       analysis.replay.fitting_cases)}};
  if (jobs.empty()) return rows;
  const JobFigures figures = figures_of(jobs);
  const auto shown = [](std::optional<double> value) { return value ? fill("{:.1f}", *value) : "unknown"; };
  rows.push_back({"Jobs", fill("{} in {} accounts; {:.0f}% have dependencies", jobs.size(), figures.accounts,
                               100 * figures.dependent_share.value_or(0))});
  rows.push_back({"Mean job", fill("CPUs {}, memory {}, GPUs {}", shown(figures.mean_cpus),
                                   figures.mean_memory ? memory_text(std::llround(*figures.mean_memory)) : "unknown",
                                   shown(figures.mean_gpus))});
  return rows;
}

std::vector<Strings> edge_rows(const Analysis& analysis, size_t most) {
  std::vector<Strings> rows{{"From", "To", "Count", "Median", "95th percentile"}};
  for (size_t i = 0; i < std::min(most, analysis.edges.size()); ++i) {
    const auto& edge = analysis.edges[i];
    rows.push_back({name_of(analysis.activities, edge.from), name_of(analysis.activities, edge.to),
                    std::to_string(edge.seconds.count), seconds_text(edge.seconds.median),
                    seconds_text(edge.seconds.p95)});
  }
  return rows;
}

std::vector<Strings> batch_rows(const Analysis& analysis, size_t most) {
  std::vector<Strings> rows{{"Account", "From", "Over", "Jobs"}};
  for (size_t i = analysis.batches.size() - std::min(most, analysis.batches.size()); i < analysis.batches.size(); ++i) {
    const auto& batch = analysis.batches[i];
    rows.push_back({batch.account, local_text(batch.first, "%F %H:%M"), span_text(batch.last - batch.first),
                    std::to_string(batch.jobs)});
  }
  return rows;
}

std::string analysis_text(const Analysis& analysis, const std::vector<LoggedJob>& jobs) {
  std::string text = table_text(summary_rows(analysis, jobs));
  for (const auto& note : analysis.notes) text += printable(note) + "\n";
  text += fill("\nProcess tree\n{}\n\nDirectly follows ({} edges)\n{}",
               printable(tree_text(analysis.tree, analysis.activities)), analysis.edges.size(),
               table_text(edge_rows(analysis, 20)));
  if (!jobs.empty())
    text += fill("\nBatches ({})\n{}", analysis.batches.size(),
                 analysis.batches.empty() ? "" : table_text(batch_rows(analysis, 20)));
  text += fill("\nAnomalies ({})\n", analysis.anomalies.size());
  for (const auto& anomaly : analysis.anomalies) text += printable(anomaly.text) + "\n";
  return text;
}

Json analysis_json(const Analysis& analysis, const std::vector<LoggedJob>& jobs) {
  const JobFigures figures = figures_of(jobs);
  Json json = Json::object({{"cases", analysis.cases},
                            {"events", analysis.events},
                            {"variants", analysis.variants},
                            {"first", analysis.first},
                            {"last", analysis.last},
                            {"noise", analysis.method.noise},
                            {"fitness", analysis.replay.fitness()},
                            {"fitting_cases", analysis.replay.fitting_cases},
                            {"notes", analysis.notes}});
  json.set("tree", tree_json(analysis.tree, analysis.activities));
  json.set("jobs", jobs.empty() ? Json()
                                : Json::object({{"count", jobs.size()},
                                                {"accounts", figures.accounts},
                                                {"dependent_share", figures.dependent_share},
                                                {"mean_cpus", figures.mean_cpus},
                                                {"mean_memory", figures.mean_memory},
                                                {"mean_gpus", figures.mean_gpus}}));
  Json activities = Json::array();
  for (size_t i = 0; i < analysis.activities.size(); ++i)
    activities.push(Json::object({{"name", analysis.activities[i]},
                                  {"count", analysis.occurrences[i]},
                                  {"starts", analysis.starts[i]},
                                  {"ends", analysis.ends[i]}}));
  json.set("activities", std::move(activities));
  json.set("edges", Json::array(analysis.edges, [&](const mining::Edge& edge) {
             return Json::object({{"from", name_of(analysis.activities, edge.from)},
                                  {"to", name_of(analysis.activities, edge.to)},
                                  {"count", edge.seconds.count},
                                  {"median_s", edge.seconds.median},
                                  {"p95_s", edge.seconds.p95}});
           }));
  json.set("batches", Json::array(analysis.batches, [](const mining::Batch& batch) {
             return Json::object(
                 {{"account", batch.account}, {"start", batch.first}, {"end", batch.last}, {"jobs", batch.jobs}});
           }));
  json.set("anomalies", Json::array(analysis.anomalies, [](const mining::Anomaly& anomaly) {
             return Json::object({{"kind", anomaly.kind}, {"example", anomaly.example}, {"text", anomaly.text}});
           }));
  return json;
}

}  // namespace cs::views
