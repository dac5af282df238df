#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "cluster_status/model/node.h"
#include "cluster_status/model/request.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"
#include "gpu_spelling.h"
#include "placement.h"
#include "queue_position.h"
#include "way.h"

namespace cs {

/// The result of trying a request now.
struct Attempt {
  Placement placement;
  /// It has room only once running jobs are evicted.
  bool evicts = false;

  bool starts() const { return !placement.refusal; }
};

/// Tries requests in one partition. It keeps what is dear to work out and the same for many of
/// them.
class PartitionSearch {
 public:
  PartitionSearch(const Snapshot& snapshot, const Partition& partition, NodeList nodes)
      : snapshot_(snapshot), partition_(partition), nodes_(std::move(nodes)) {}

  Ways ways_for(const Request& request);
  Attempt try_now(const Way& way);
  /// Whether it starts now in any way.
  bool fits(const Request& request);

  /// What a job that is to start now has to respect.
  PlacementTerms terms_now(const Way& way);
  /// The nodes without the jobs that it could evict.
  NodeList nodes_open_to(const Way& way);
  /// The nodes with nothing on them, and nothing to come.
  NodeList pristine_nodes();

  const Snapshot& snapshot() const { return snapshot_; }
  const Partition& partition() const { return partition_; }
  const NodeList& nodes() const { return nodes_; }

 private:
  const std::vector<Node>& evicted_nodes(const Way& way);
  Attempt try_on_nodes(const Way& way, const PlacementTerms& terms);

  const Snapshot& snapshot_;
  const Partition& partition_;
  NodeList nodes_;

  /// By whether any is wanted, the type and the size.
  std::map<std::tuple<bool, std::string, std::optional<int64_t>>, std::vector<GpuSpelling>>
      spellings_;
  /// By account, QOS, reservation and priority.
  std::map<std::tuple<std::string, std::string, std::string, int64_t>, Competition> competitions_;
  /// By QOS and reservation.
  std::map<std::pair<std::string, std::string>, std::vector<Node>> evicted_nodes_;
  std::vector<Node> pristine_nodes_;
};

}  // namespace cs
