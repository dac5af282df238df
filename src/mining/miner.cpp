#include "cuts.h"

namespace cs::mining {
namespace {

using Kind = Tree::Kind;

// Trying each activity in turn reads the log once for each, so large logs do without that step.
constexpr size_t kMostTrialEvents = 400'000;

Tree node(Kind kind, std::vector<Tree> children) {
  Tree tree{kind};
  for (auto& child : children) {
    if (child.kind == kind && kind != Kind::Loop) {
      std::move(child.children.begin(), child.children.end(), std::back_inserter(tree.children));
    } else {
      tree.children.push_back(std::move(child));
    }
  }
  if (tree.children.size() > 1) return tree;
  return tree.children.empty() ? Tree() : std::move(tree.children[0]);
}

Tree leaf(size_t activity) { return {Kind::Activity, static_cast<int>(activity)}; }

Tree by_cut(Variants log, const Cut& cut, double noise) {
  std::vector<Variants> logs = split_log(log, cut);
  log.clear();
  std::vector<Tree> children;
  for (auto& part : logs) {
    // Noise may leave a branch with nothing to it.
    Tree child = mine(std::move(part), noise);
    if (child.kind != Kind::Silent || cut.kind == Kind::Loop) children.push_back(std::move(child));
  }
  return node(cut.kind, std::move(children));
}

// The activities beside the rest, each in a part of its own.
Cut beside(const Graph& graph, const std::vector<size_t>& activities) {
  Cut cut{Kind::Parallel, std::vector<size_t>(graph.next.size(), activities.size()), activities.size() + 1};
  for (size_t i = 0; i < activities.size(); ++i) cut.part_of[activities[i]] = i;
  return cut;
}

std::optional<Cut> once_in_each_trace(const Variants& log, const Graph& graph) {
  Set once = ~Set();
  for (const auto& [trace, count] : log) {
    Set seen;
    for (const int activity : trace)
      seen[static_cast<size_t>(activity)] ? once.reset(static_cast<size_t>(activity))
                                          : seen.set(static_cast<size_t>(activity));
    if ((once &= seen).none()) return std::nullopt;
  }
  return beside(graph, {*std::find_if(graph.activities.begin(), graph.activities.end(),
                                      [&](size_t activity) { return once[activity]; })});
}

std::optional<Cut> one_hides_a_cut(const Variants& log, const Graph& graph) {
  size_t events = 0;
  for (const auto& [trace, count] : log) events += trace.size();
  if (graph.activities.size() > 64 || events * graph.activities.size() > kMostTrialEvents) return std::nullopt;
  for (const size_t activity : graph.activities) {
    Cut cut = beside(graph, {activity});
    if (find_cut(Graph(split_log(log, cut)[1], 0))) return cut;
  }
  return std::nullopt;
}

// Cuts each trace before every start activity; if `strict`, only after an end activity. Empty when none was cut.
Variants rounds_of(const Variants& log, const Graph& graph, bool strict) {
  Variants rounds;
  bool cut = false;
  for (const auto& [trace, count] : log) {
    auto begin = trace.begin();
    for (auto at = begin + 1; at != trace.end(); ++at) {
      if (!graph.starts[static_cast<size_t>(*at)] || (strict && !graph.ends[static_cast<size_t>(*(at - 1))])) continue;
      rounds[{begin, at}] += count;
      begin = at;
      cut = true;
    }
    rounds[{begin, trace.end()}] += count;
  }
  return cut ? rounds : Variants();
}

}  // namespace

Tree mine(Variants log, double noise) {
  double cases = 0;
  double repeating = 0;
  for (const auto& [trace, count] : log) {
    cases += static_cast<double>(count);
    repeating += trace.size() > 1 ? static_cast<double>(count) : 0;
  }
  const auto empty = log.extract(Trace());
  if (log.empty()) return {};
  if (empty && static_cast<double>(empty.mapped()) > noise * cases)
    return node(Kind::Choice, {Tree(), mine(std::move(log), noise)});

  const Graph graph(log, 0);
  if (graph.activities.size() == 1)
    return repeating > noise * cases ? node(Kind::Loop, {leaf(graph.activities[0]), Tree()})
                                     : leaf(graph.activities[0]);
  auto cut = find_cut(graph);
  if (!cut && noise > 0) cut = find_cut(Graph(log, noise));
  if (!cut) cut = once_in_each_trace(log, graph);
  if (!cut) cut = one_hides_a_cut(log, graph);
  if (cut) return by_cut(std::move(log), *cut, noise);
  for (const bool strict : {true, false}) {
    Variants rounds = rounds_of(log, graph, strict);
    if (rounds.empty()) continue;
    log.clear();
    return node(Kind::Loop, {mine(std::move(rounds), noise), Tree()});
  }
  std::vector<Tree> petals;
  for (const size_t activity : graph.activities) petals.push_back(leaf(activity));
  return node(Kind::Loop, {node(Kind::Choice, std::move(petals)), Tree()});
}

}  // namespace cs::mining
