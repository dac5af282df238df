#include "cuts.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <iterator>
#include <unordered_map>
#include <utility>

#include "cluster_status/text/collections.h"

namespace cs::mining {
namespace {

using Parts = std::vector<ActivitySet>;

// The connected components among `left`. `neighbours_of` gives a symmetric relation.
Parts components_of(const FollowsGraph& graph, ActivitySet left,
                    const std::function<ActivitySet(Activity)>& neighbours_of) {
  Parts parts;
  for (const Activity seed : graph.activities) {
    if (!left[seed]) continue;
    left.reset(seed);
    ActivitySet& part = parts.emplace_back();
    std::vector<Activity> open{seed};
    while (!open.empty()) {
      const Activity current = open.back();
      open.pop_back();
      part.set(current);
      const ActivitySet found = neighbours_of(current) & left;
      if (found.none()) continue;
      left &= ~found;
      std::ranges::copy_if(graph.activities, std::back_inserter(open),
                           [&](Activity activity) { return found[activity]; });
    }
  }
  return parts;
}

Parts connected_parts(const FollowsGraph& graph, const ActivitySet& among) {
  return components_of(graph, among, [&](Activity activity) {
    return graph.next[activity] | graph.previous[activity];
  });
}

Parts choice_parts(const FollowsGraph& graph) { return connected_parts(graph, graph.all); }

std::vector<ActivitySet> transitive_closure(const FollowsGraph& graph,
                                            std::vector<ActivitySet> reach) {
  for (const Activity via : graph.activities) {
    for (const Activity from : graph.activities) {
      if (reach[from][via]) {
        reach[from] |= reach[via];
      }
    }
  }
  return reach;
}

// Activities stay together when each reaches the other, or neither does.
Parts finest_sequence_parts(const FollowsGraph& graph) {
  const auto later = transitive_closure(graph, graph.next);
  const auto earlier = transitive_closure(graph, graph.previous);
  Parts parts = components_of(
      graph, graph.all, [&](Activity activity) { return ~(later[activity] ^ earlier[activity]); });
  std::ranges::sort(parts, {}, [&](const ActivitySet& part) {
    return (earlier[graph.first_in(part)] & ~part).count();
  });
  return parts;
}

/// How far the graph's edges reach from each part of a sequence, counted in parts. A trace's start
/// is before the first, and its end after the last.
struct SequenceReach {
  SequenceReach(const FollowsGraph& graph, const Parts& parts);

  /// Some edge passes over it.
  bool may_be_skipped(int64_t part) const;

  std::vector<int64_t> earliest_from;
  std::vector<int64_t> latest_to;
};

SequenceReach::SequenceReach(const FollowsGraph& graph, const Parts& parts) {
  const int64_t count = count_of(parts);
  for (const ActivitySet& part : parts) {
    ActivitySet sources;
    ActivitySet targets;
    for (const Activity activity : graph.activities) {
      if (!part[activity]) continue;
      sources |= graph.previous[activity];
      targets |= graph.next[activity];
    }
    int64_t from = (part & graph.starts).any() ? -1 : count;
    int64_t to = (part & graph.ends).any() ? count : -1;
    for (int64_t other = 0; other < count; ++other) {
      const ActivitySet& theirs = parts[static_cast<size_t>(other)];
      from = (sources & theirs).any() ? std::min(from, other) : from;
      to = (targets & theirs).any() ? std::max(to, other) : to;
    }
    earliest_from.push_back(from);
    latest_to.push_back(to);
  }
}

bool SequenceReach::may_be_skipped(int64_t part) const {
  return std::any_of(latest_to.begin(), latest_to.begin() + part,
                     [&](int64_t to) { return to > part; }) ||
         std::any_of(earliest_from.begin() + part + 1, earliest_from.end(),
                     [&](int64_t from) { return from < part; });
}

// The strict sequence cut of Leemans' thesis: a part that traces can skip takes in the neighbours
// that occur only with it, so that they are skipped together.
Parts sequence_parts(const FollowsGraph& graph) {
  const Parts finest = finest_sequence_parts(graph);
  const SequenceReach reach(graph, finest);
  Parts parts = finest;
  const auto absorb = [&](size_t part, size_t neighbour) {
    parts[part] |= std::exchange(parts[neighbour], {});
  };
  for (size_t part = 0; part < parts.size(); ++part) {
    const auto place = static_cast<int64_t>(part);
    if (!reach.may_be_skipped(place)) continue;
    for (size_t next = part; next > 0 && reach.latest_to[next - 1] <= place; --next) {
      absorb(part, next - 1);
    }
    for (size_t next = part + 1; next < parts.size() && reach.earliest_from[next] >= place;
         ++next) {
      absorb(part, next);
    }
  }
  std::erase_if(parts, [](const ActivitySet& part) { return part.none(); });
  return parts.size() < 2 ? finest : parts;
}

// Every part must be able to start a trace and to end one.
Parts parallel_parts(const FollowsGraph& graph) {
  const auto is_complete = [&](const ActivitySet& part) {
    return (part & graph.starts).any() && (part & graph.ends).any();
  };
  const auto not_in_both_orders = [&](Activity activity) {
    return ~(graph.next[activity] & graph.previous[activity]);
  };

  Parts parts;
  ActivitySet incomplete;
  for (const ActivitySet& part : components_of(graph, graph.all, not_in_both_orders)) {
    if (is_complete(part)) {
      parts.push_back(part);
    } else {
      incomplete |= part;
    }
  }
  if (is_complete(incomplete)) {
    parts.push_back(incomplete);
  } else if (!parts.empty()) {
    parts.front() |= incomplete;
  }
  return parts;
}

// A way back is entered only from all of the ends, and leads only to all of the starts.
Parts loop_parts(const FollowsGraph& graph) {
  const ActivitySet rim = graph.starts | graph.ends;
  ActivitySet way_back;
  for (const ActivitySet& part : connected_parts(graph, graph.all & ~rim)) {
    const auto breaks_the_rule = [&](Activity activity) {
      if (!part[activity]) return false;
      const ActivitySet in = graph.previous[activity] & rim;
      const ActivitySet out = graph.next[activity] & rim;
      return (in.any() && in != graph.ends) || (out.any() && out != graph.starts);
    };
    if (std::ranges::none_of(graph.activities, breaks_the_rule)) {
      way_back |= part;
    }
  }
  if (way_back.none()) return {};
  return {graph.all & ~way_back, way_back};
}

struct CutFinder {
  ProcessTree::Kind kind;
  Parts (*find_parts)(const FollowsGraph& graph);
};

constexpr auto kCutFinders = std::to_array<CutFinder>({
    {ProcessTree::Kind::Choice, choice_parts},
    {ProcessTree::Kind::Sequence, sequence_parts},
    {ProcessTree::Kind::Parallel, parallel_parts},
    {ProcessTree::Kind::Loop, loop_parts},
});

// The longest subsequence that never goes back to an earlier part, by patience sorting.
Trace events_in_sequence(const Trace& trace, const Cut& cut) {
  const auto part_at = [&](size_t position) { return cut.part_of[trace[position]]; };
  // By length, the position at which the best subsequence of that length ends.
  std::vector<size_t> tails;
  std::vector<std::optional<size_t>> predecessors(trace.size());
  for (size_t position = 0; position < trace.size(); ++position) {
    const auto tail = std::ranges::upper_bound(tails, part_at(position), {}, part_at);
    if (tail != tails.begin()) {
      predecessors[position] = *std::prev(tail);
    }
    if (tail == tails.end()) {
      tails.push_back(position);
    } else {
      *tail = position;
    }
  }

  Trace kept;
  if (tails.empty()) return kept;
  for (std::optional<size_t> position = tails.back(); position;
       position = predecessors[*position]) {
    kept.push_back(trace[*position]);
  }
  std::ranges::reverse(kept);
  return kept;
}

void split_into_rounds(const Trace& trace, int64_t count, const Cut& cut,
                       std::vector<Variants>& logs) {
  constexpr size_t kBody = 0;
  size_t part = kBody;
  Trace run;
  for (const Activity activity : trace) {
    if (cut.part_of[activity] != part) {
      logs[part][run] += count;
      run.clear();
      part = cut.part_of[activity];
    }
    run.push_back(activity);
  }
  logs[part][run] += count;
  // A loop ends with its body.
  if (part != kBody) {
    logs[kBody][{}] += count;
  }
}

void split_by_part(const Trace& trace, int64_t count, const Cut& cut, std::vector<Variants>& logs) {
  std::vector<Trace> pieces(cut.part_count);
  for (const Activity activity : trace) {
    pieces[cut.part_of[activity]].push_back(activity);
  }
  if (cut.kind == ProcessTree::Kind::Choice) {
    const auto longest =
        std::ranges::max_element(pieces, {}, [](const Trace& piece) { return piece.size(); });
    logs[static_cast<size_t>(longest - pieces.begin())][*longest] += count;
    return;
  }
  for (size_t part = 0; part < pieces.size(); ++part) {
    logs[part][pieces[part]] += count;
  }
}

}  // namespace

FollowsGraph::FollowsGraph(const Variants& log, double noise) {
  size_t size = 0;
  for (const auto& [trace, count] : log) {
    for (const Activity activity : trace) {
      all.set(activity);
      size = std::max(size, size_t{activity} + 1);
    }
  }
  if (size == 0) return;

  // An edge's key is FROM * size + TO.
  std::unordered_map<size_t, int64_t> edge_counts;
  std::vector<int64_t> start_counts(size);
  std::vector<int64_t> end_counts(size);
  for (const auto& [trace, count] : log) {
    if (trace.empty()) continue;
    start_counts[trace.front()] += count;
    end_counts[trace.back()] += count;
    for (size_t i = 1; i < trace.size(); ++i) {
      edge_counts[trace[i - 1] * size + trace[i]] += count;
    }
  }
  std::vector<int64_t> strongest_way_on = end_counts;
  for (const auto& [edge, count] : edge_counts) {
    strongest_way_on[edge / size] = std::max(strongest_way_on[edge / size], count);
  }

  const auto is_frequent = [&](int64_t count, int64_t strongest) {
    return count > 0 && static_cast<double>(count) >= noise * static_cast<double>(strongest);
  };
  next.resize(size);
  previous.resize(size);
  for (const auto& [edge, count] : edge_counts) {
    const size_t from = edge / size;
    const size_t to = edge % size;
    if (!is_frequent(count, strongest_way_on[from])) continue;
    next[from].set(to);
    previous[to].set(from);
  }
  const int64_t strongest_start = *std::ranges::max_element(start_counts);
  for (Activity activity = 0; activity < size; ++activity) {
    if (all[activity]) {
      activities.push_back(activity);
    }
    starts[activity] = is_frequent(start_counts[activity], strongest_start);
    ends[activity] = is_frequent(end_counts[activity], strongest_way_on[activity]);
  }
}

Activity FollowsGraph::first_in(const ActivitySet& set) const {
  return *std::ranges::find_if(activities, [&](Activity activity) { return set[activity]; });
}

std::optional<Cut> find_cut(const FollowsGraph& graph) {
  for (const CutFinder& finder : kCutFinders) {
    const Parts parts = finder.find_parts(graph);
    if (parts.size() < 2) continue;
    Cut cut{.kind = finder.kind,
            .part_of = std::vector<size_t>(graph.next.size()),
            .part_count = parts.size()};
    for (const Activity activity : graph.activities) {
      const auto part = std::ranges::find_if(
          parts, [&](const ActivitySet& candidate) { return candidate[activity]; });
      cut.part_of[activity] = static_cast<size_t>(part - parts.begin());
    }
    return cut;
  }
  return std::nullopt;
}

std::vector<Variants> split_log(const Variants& log, const Cut& cut) {
  std::vector<Variants> logs(cut.part_count);
  for (const auto& [trace, count] : log) {
    if (cut.kind == ProcessTree::Kind::Loop) {
      split_into_rounds(trace, count, cut, logs);
    } else if (cut.kind == ProcessTree::Kind::Sequence) {
      split_by_part(events_in_sequence(trace, cut), count, cut, logs);
    } else {
      split_by_part(trace, count, cut, logs);
    }
  }
  return logs;
}

}  // namespace cs::mining
