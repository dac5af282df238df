#include <cstdint>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "cluster_status/mining/discovery.h"
#include "cluster_status/mining/event_log.h"
#include "cluster_status/text/collections.h"
#include "cuts.h"

namespace cs::mining {
namespace {

using TreeKind = ProcessTree::Kind;

// Trying each activity in turn reads the log once for each, so large logs do without that step.
constexpr size_t kMostTrialActivities = 64;
constexpr size_t kMostTrialEvents = 400'000;

ProcessTree leaf_of(Activity activity) { return {.kind = TreeKind::Leaf, .activity = activity}; }

// Children of the same kind are merged into it, and an only child takes its place.
ProcessTree branch_of(TreeKind kind, std::vector<ProcessTree> children) {
  ProcessTree tree{.kind = kind};
  for (ProcessTree& child : children) {
    if (child.kind == kind && kind != TreeKind::Loop) {
      append(tree.children, child.children);
    } else {
      tree.children.push_back(std::move(child));
    }
  }
  if (tree.children.empty()) return {};
  if (tree.children.size() == 1) return std::move(tree.children.front());
  return tree;
}

ProcessTree once_or_more(ProcessTree body) {
  return branch_of(TreeKind::Loop, {std::move(body), ProcessTree()});
}

ProcessTree mine_parts(Variants log, const Cut& cut, double noise) {
  std::vector<Variants> logs = split_log(log, cut);
  log.clear();
  std::vector<ProcessTree> children;
  for (Variants& part : logs) {
    ProcessTree child = mine_tree(std::move(part), noise);
    // Noise may leave a branch with nothing to it.
    if (child.kind != TreeKind::Silent || cut.kind == TreeKind::Loop) {
      children.push_back(std::move(child));
    }
  }
  return branch_of(cut.kind, std::move(children));
}

// The activity runs beside all the rest, which are the second part.
Cut cut_beside(const FollowsGraph& graph, Activity activity) {
  Cut cut{.kind = TreeKind::Parallel,
          .part_of = std::vector<size_t>(graph.next.size(), 1),
          .part_count = 2};
  cut.part_of[activity] = 0;
  return cut;
}

std::optional<Cut> cut_off_activity_once_in_each_trace(const Variants& log,
                                                       const FollowsGraph& graph) {
  ActivitySet candidates = graph.all;
  for (const auto& [trace, count] : log) {
    ActivitySet seen;
    for (const Activity activity : trace) {
      if (seen[activity]) {
        candidates.reset(activity);
      }
      seen.set(activity);
    }
    candidates &= seen;
    if (candidates.none()) return std::nullopt;
  }
  return cut_beside(graph, graph.first_in(candidates));
}

std::optional<Cut> cut_off_activity_that_hides_a_cut(const Variants& log,
                                                     const FollowsGraph& graph) {
  size_t events = 0;
  for (const auto& [trace, count] : log) {
    events += trace.size();
  }
  const size_t activities = graph.activities.size();
  if (activities > kMostTrialActivities || events * activities > kMostTrialEvents) {
    return std::nullopt;
  }

  for (const Activity activity : graph.activities) {
    Cut cut = cut_beside(graph, activity);
    if (find_cut(FollowsGraph(split_log(log, cut)[1], 0))) return cut;
  }
  return std::nullopt;
}

// Cuts each trace before every start activity, or with `only_after_an_end`, before those that
// follow an end activity. Empty when no trace was cut.
Variants split_at_starts(const Variants& log, const FollowsGraph& graph, bool only_after_an_end) {
  Variants rounds;
  bool any_was_cut = false;
  for (const auto& [trace, count] : log) {
    auto begin = trace.begin();
    for (auto at = begin + 1; at != trace.end(); ++at) {
      if (!graph.starts[*at] || (only_after_an_end && !graph.ends[*std::prev(at)])) continue;
      rounds[Trace(begin, at)] += count;
      begin = at;
      any_was_cut = true;
    }
    rounds[Trace(begin, trace.end())] += count;
  }
  if (!any_was_cut) {
    rounds.clear();
  }
  return rounds;
}

// The last resort allows any activities in any order.
ProcessTree flower_of(const FollowsGraph& graph) {
  std::vector<ProcessTree> petals;
  petals.reserve(graph.activities.size());
  for (const Activity activity : graph.activities) {
    petals.push_back(leaf_of(activity));
  }
  return once_or_more(branch_of(TreeKind::Choice, std::move(petals)));
}

}  // namespace

ProcessTree mine_tree(Variants log, double noise) {
  int64_t cases = 0;
  int64_t empty_cases = 0;
  int64_t longer_cases = 0;
  for (const auto& [trace, count] : log) {
    cases += count;
    if (trace.empty()) {
      empty_cases += count;
    }
    if (trace.size() > 1) {
      longer_cases += count;
    }
  }
  const auto is_more_than_noise = [&](int64_t count) {
    return static_cast<double>(count) > noise * static_cast<double>(cases);
  };

  log.erase(Trace());
  if (log.empty()) return {};
  if (is_more_than_noise(empty_cases)) {
    return branch_of(TreeKind::Choice, {ProcessTree(), mine_tree(std::move(log), noise)});
  }

  const FollowsGraph graph(log, 0);
  if (graph.activities.size() == 1) {
    const ProcessTree leaf = leaf_of(graph.activities.front());
    return is_more_than_noise(longer_cases) ? once_or_more(leaf) : leaf;
  }

  auto cut = find_cut(graph);
  if (!cut && noise > 0) {
    cut = find_cut(FollowsGraph(log, noise));
  }
  if (!cut) {
    cut = cut_off_activity_once_in_each_trace(log, graph);
  }
  if (!cut) {
    cut = cut_off_activity_that_hides_a_cut(log, graph);
  }
  if (cut) return mine_parts(std::move(log), *cut, noise);

  for (const bool only_after_an_end : {true, false}) {
    Variants rounds = split_at_starts(log, graph, only_after_an_end);
    if (rounds.empty()) continue;
    log.clear();
    return once_or_more(mine_tree(std::move(rounds), noise));
  }
  return flower_of(graph);
}

}  // namespace cs::mining
