// The directly-follows graph of a sub-log, and the four ways to cut it.

#pragma once

#include <bitset>
#include <optional>
#include <vector>

#include "cluster_status/mining/discovery.h"
#include "cluster_status/mining/event_log.h"

namespace cs::mining {

using ActivitySet = std::bitset<kMostActivities>;

struct FollowsGraph {
  /// Edges, starts and ends that are rarer than `noise` times their strongest sibling are left out.
  FollowsGraph(const Variants& log, double noise);

  /// The lowest activity in a set that is not empty.
  Activity first_in(const ActivitySet& set) const;

  std::vector<Activity> activities;
  ActivitySet all;
  ActivitySet starts;
  ActivitySet ends;
  // By activity.
  std::vector<ActivitySet> next;
  std::vector<ActivitySet> previous;
};

struct Cut {
  ProcessTree::Kind kind = ProcessTree::Kind::Silent;
  /// By activity, its part. A sequence's parts are in order, and a loop's are the body and the way
  /// back.
  std::vector<size_t> part_of;
  size_t part_count = 0;
};

std::optional<Cut> find_cut(const FollowsGraph& graph);

/// One sub-log for each part. Events that go against the cut are dropped, as few as may be.
std::vector<Variants> split_log(const Variants& log, const Cut& cut);

}  // namespace cs::mining
