// How many CPUs and how much memory a job takes on a node. Memory is in MiB.

#pragma once

#include <cstdint>
#include <optional>

#include "cluster_status/model/availability.h"
#include "cluster_status/model/node.h"
#include "cluster_status/model/refusal.h"
#include "cluster_status/model/request.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"

namespace cs {

/// A job's part of one node.
struct NodeShare {
  const Node* node = nullptr;
  Room room;
  /// Of the wanted type.
  int64_t idle_gpus = 0;
  int64_t tasks = 1;
  int64_t gpus = 0;
};

/// A request, with the defaults that apply to it in one partition.
class JobShape {
 public:
  JobShape(const Snapshot& snapshot, const Partition& partition, const Request& request);

  bool takes_whole_nodes() const { return whole_nodes_; }
  int64_t gpus_on(const NodeShare& share) const;
  int64_t cpus_on(const NodeShare& share) const;
  int64_t memory_on(const NodeShare& share) const;

  /// What the node has too little of for this share, if anything.
  std::optional<NodeObstacle> shortage_on(const NodeShare& share) const;

 private:
  void use_default_memory(const JobDefaults& defaults, bool wants_gpus);
  bool is_charged_whole_nodes() const { return whole_nodes_ && site_.charges_whole_nodes; }

  const Site& site_;
  bool whole_nodes_;
  bool one_task_per_core_;
  bool one_thread_per_core_;
  bool tasks_share_cpus_;
  int64_t least_cpus_;
  std::optional<int64_t> tasks_per_gpu_;
  int64_t cpus_per_task_ = 1;
  std::optional<int64_t> cpus_per_gpu_;
  std::optional<int64_t> mem_;
  std::optional<int64_t> mem_per_cpu_;
  std::optional<int64_t> mem_per_gpu_;
  std::optional<int64_t> mem_per_task_;
  std::optional<int64_t> max_mem_per_cpu_;
};

/// A product of two amounts that stops far below where it would overflow.
int64_t capped_product(int64_t a, int64_t b);

}  // namespace cs
