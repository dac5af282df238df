// Every card of a cluster: who holds it, and how hard it works. These point into the snapshot.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/config/settings.h"
#include "cluster_status/heatmap/parameters.h"
#include "cluster_status/history/records.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/node.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/time.h"

namespace cs::heatmap {

inline constexpr seconds kRecentWindow = 15min;

struct Square {
  int64_t index = 0;
  /// The scheduler gives it out.
  bool managed = true;
  /// It is given out. `job` may still be null, where the site hides that.
  bool held = false;
  const Job* job = nullptr;
  /// Those that share it with `job`, or are suspended on it.
  std::vector<const Job*> other_jobs;
  /// The job has a card of this node, but the scheduler does not tell whether it is this one.
  bool job_may_have_another = false;
  // In percent: over the job, over the last 15 minutes, and at the last sample.
  std::optional<double> mean;
  std::optional<double> recent;
  std::optional<double> last;
  /// A search has found others of its node, and not this.
  bool is_passed_over = false;

  /// `job`, and then the others.
  std::vector<const Job*> jobs() const;
};

struct MapNode {
  std::string name;
  /// Null for a machine that the scheduler does not know.
  const Node* node = nullptr;
  /// Our names for its cards, separated by commas. Empty for such a machine.
  std::string gpu_type;
  std::vector<Square> squares;
};

/// By node, how many cards a source of utilisation knows.
using MeasuredNodes = std::map<std::string, int64_t>;

void count_measured_card(MeasuredNodes& nodes, const CardId& card);

/// The nodes that the HEATMAP_ settings choose, in their order. Throws `UsageError` for a list that
/// it cannot read.
std::vector<MapNode> lay_out_squares(const Snapshot& snapshot, const Settings& settings,
                                     const MeasuredNodes& measured);

/// Fills in what is still unknown. `now` is on this machine's clock, which is `skew` ahead of the
/// cluster's.
void add_utilisation(std::vector<MapNode>& nodes, const history::UseSource& source,
                     const Averaging& averaging, sys_seconds now, seconds skew);

}  // namespace cs::heatmap
