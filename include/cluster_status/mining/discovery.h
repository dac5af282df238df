// Process discovery: the inductive miner of Leemans, Fahland and van der Aalst, with their filter
// for infrequent behaviour; its Petri net; and token replay.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cluster_status/mining/event_log.h"

namespace cs::mining {

struct ProcessTree {
  enum class Kind { Silent, Leaf, Sequence, Choice, Parallel, Loop };

  Kind kind = Kind::Silent;
  /// Only a leaf has one.
  std::optional<Activity> activity;
  /// A loop has two: its body, and the way back.
  std::vector<ProcessTree> children;
};

/// Activities are below `kMostActivities`. With a `noise` of 0, every trace fits the tree.
ProcessTree mine_tree(Variants log, double noise);

/// A workflow net. It starts with a token in `kStart`, and should end with one in `kEnd`.
struct PetriNet {
  using Places = std::vector<size_t>;

  struct Transition {
    /// Empty for a silent one.
    std::optional<Activity> activity;
    Places in;
    Places out;
    /// The places that end the bodies of the loops around it.
    Places loop_ends;
  };

  static constexpr size_t kStart = 0;
  static constexpr size_t kEnd = 1;

  size_t place_count = 2;
  std::vector<Transition> transitions;
};

PetriNet net_of(const ProcessTree& tree);

/// Counts of tokens.
struct Replay {
  int64_t produced = 0;
  int64_t consumed = 0;
  int64_t missing = 0;
  int64_t remaining = 0;
  int64_t fitting_cases = 0;

  /// (1 - missing/consumed)/2 + (1 - remaining/produced)/2.
  double fitness() const;
};

Replay replay_log(const PetriNet& net, const Variants& log);

}  // namespace cs::mining
