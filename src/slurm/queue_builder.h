#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/model/node.h"
#include "cluster_status/model/queue.h"
#include "cluster_status/model/snapshot.h"
#include "queue_row.h"

namespace cs::slurm {

/// Fills the snapshot's `queue`, and the nodes' lists of it.
class QueueBuilder {
 public:
  explicit QueueBuilder(Snapshot& snapshot);

  Standing add_waiting(const QueueRow& row);
  /// For that many tasks of the row that was last given to `add_waiting`.
  void add_demand(const QueueRow& row, int64_t tasks);
  void add_running(const QueueRow& row);
  /// `row` need only tell whose job it is.
  void add_running(const QueueRow& row, const Job& job, std::string_view gpu_type);

 private:
  WaitCause cause_of(std::string_view reason);
  size_t origin_of(const QueueRow& row);
  void add_to_nodes(const std::vector<std::string>& names, std::vector<size_t> Node::*list,
                    size_t index);

  Snapshot& snapshot_;
  Queue& queue_;
  std::unordered_map<std::string_view, Node*> nodes_;
  std::unordered_map<std::string, size_t> origins_;
  std::string key_;
  /// Places in the queue's demand, by origin and type.
  std::map<std::pair<size_t, std::string_view>, size_t> demand_places_;
  /// The columns that say what the last row asked for, and what that came to.
  std::string_view last_request_;
  int64_t last_gpus_ = 0;
  std::string_view last_gpu_type_;
  std::string_view last_reason_;
  WaitCause last_cause_ = WaitCause::Unknown;
};

}  // namespace cs::slurm
