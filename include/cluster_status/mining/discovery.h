// Process discovery: the inductive miner (Leemans, Fahland and van der Aalst, with their filter for infrequent
// behaviour), its Petri net, and token replay.
#pragma once

#include "cluster_status/mining/log.h"

namespace cs::mining {

struct Tree {
  enum class Kind { Silent, Activity, Sequence, Choice, Parallel, Loop };
  Kind kind = Kind::Silent;
  int activity = -1;
  /// A loop has two: its body, and the way back.
  std::vector<Tree> children = {};
};

/// Activities are below `kMostActivities`. With a `noise` of 0, every trace fits the tree.
Tree mine(Variants log, double noise);

/// A workflow net: it starts with a token in place 0, and should end with one in place 1.
struct Net {
  struct Transition {
    /// -1 for a silent one.
    int activity = -1;
    std::vector<size_t> in, out;
    /// The places that end the bodies of the loops around it.
    std::vector<size_t> loop_ends = {};
  };
  size_t places = 2;
  std::vector<Transition> transitions;
};

Net net_of(const Tree& tree);

struct Replay {
  Int produced = 0, consumed = 0, missing = 0, remaining = 0;
  Int cases = 0, fitting_cases = 0;
  /// (1 - missing/consumed)/2 + (1 - remaining/produced)/2.
  double fitness() const;
};

Replay replay(const Net& net, const Variants& log);

}  // namespace cs::mining
