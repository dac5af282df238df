// Every card of a cluster: who holds it, and how hard it works. It points into the snapshot.
#pragma once

#include "cluster_status/model/records.h"
#include "cluster_status/model/snapshot.h"

namespace cs {

struct Square {
  Int index = 0;
  /// Slurm schedules it, and has given it out. `job` may still be null, where the site hides it.
  bool managed = true, held = false;
  const Job* job = nullptr;
  /// Percent: over the job, over the last 15 minutes, and the last sample.
  std::optional<double> mean = {}, recent = {}, last = {};
};

struct HeatNode {
  std::string name;
  /// Null for a machine outside Slurm.
  const Node* node = nullptr;
  std::vector<Square> squares;
};

struct NodeChoice {
  /// "a[1-4],desk:2": the order, and counts where Slurm's are not wanted.
  std::string listed;
  std::string skipped;
  bool scan_more = false, by_weight = false;
  /// Nodes that a source of utilisation knows, with their counts.
  std::vector<std::pair<std::string, Int>> known = {};
};

/// Throws `UsageError` for a list that it cannot read.
std::vector<HeatNode> lay_out_cards(const Snapshot& snapshot, const NodeChoice& choice);

struct Averaging {
  /// A job's mean covers at most this many seconds; unless not `fast`, when its whole run is cut into such stretches,
  /// and each is blended into a running average in which what came before has `weight` percent.
  Int range = 86400;
  bool fast = true;
  Int weight = 60;
};

/// Fills in what is still unknown. `now` is on this machine's clock, which is `skew` ahead of the cluster's.
void add_use(std::vector<HeatNode>& nodes, const UseSource& source, const Averaging& averaging, Int now, Int skew);

}  // namespace cs
