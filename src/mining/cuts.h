// The directly-follows graph of a sub-log, and the four ways to cut it.
#pragma once

#include <bitset>

#include "cluster_status/mining/discovery.h"

namespace cs::mining {

using Set = std::bitset<kMostActivities>;

struct Graph {
  /// Edges and starts rarer than `noise` times their strongest sibling are left out.
  Graph(const Variants& log, double noise);
  std::vector<size_t> activities;
  Set starts, ends;
  /// By activity.
  std::vector<Set> next, previous;
};

struct Cut {
  Tree::Kind kind = Tree::Kind::Silent;
  /// By activity, its part. A sequence's parts are in order; a loop's are the body and the way back.
  std::vector<size_t> part_of = {};
  size_t parts = 0;
};

std::optional<Cut> find_cut(const Graph& graph);
/// One sub-log a part. Events that go against the cut are dropped, as few as may be.
std::vector<Variants> split_log(const Variants& log, const Cut& cut);

}  // namespace cs::mining
