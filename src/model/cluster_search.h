#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster_status/model/fit.h"
#include "cluster_status/model/request.h"
#include "cluster_status/model/snapshot.h"
#include "partition_search.h"

namespace cs {

/// Tries requests in all the partitions that they may use.
class ClusterSearch {
 public:
  /// A request that names no partition may use `shown`, or all where that is empty.
  ClusterSearch(const Snapshot& snapshot, std::vector<std::string> shown);

  std::vector<PartitionSearch*> partitions_for(const Request& request);
  /// Slices do not work together, so they stand in for several cards only where the user names them
  /// or their partition, or the cluster has nothing else.
  bool takes_slices(const Request& request) const;
  /// Where it starts now. The best comes first.
  std::vector<FitOption> options_for(const Request& request);
  /// Its best option now, or else its earliest.
  std::optional<FitOption> soonest_option_for(const Request& request);

  const Snapshot& snapshot() const { return snapshot_; }

 private:
  const Snapshot& snapshot_;
  std::vector<std::string> shown_;
  std::vector<PartitionSearch> searches_;
};

}  // namespace cs
