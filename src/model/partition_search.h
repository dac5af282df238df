#pragma once

#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "cluster_status/model/access.h"
#include "cluster_status/model/fit.h"
#include "cluster_status/model/refusal.h"
#include "cluster_status/model/request.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/time.h"
#include "gpu_spelling.h"
#include "placement.h"

namespace cs {

using FitVerdict = std::variant<FitOption, Refusal>;

/// Tries a request in one partition, under each account, QOS, reservation and spelling of its GPUs
/// that the user could submit it with.
class PartitionSearch {
 public:
  enum class PlannedNodes { Avoid, Use };

  PartitionSearch(const Snapshot& snapshot, const Partition& partition, NodeList nodes,
                  PlannedNodes planned = PlannedNodes::Avoid)
      : snapshot_(snapshot), partition_(partition), nodes_(std::move(nodes)), planned_(planned) {}

  /// The first way in which it fits, or else why the first and plainest way does not.
  FitVerdict judge(const Request& request) const;
  bool fits(const Request& request) const {
    return std::holds_alternative<FitOption>(judge(request));
  }

  const Snapshot& snapshot() const { return snapshot_; }
  const Partition& partition() const { return partition_; }
  const NodeList& nodes() const { return nodes_; }

 private:
  /// Null stands for running outside any reservation.
  std::vector<const Reservation*> reservations_to_try(const Request& request) const;
  SettledRequest settle(const Request& request, const AccountChoice& choice,
                        const GpuSpelling& spelling, const Reservation* reservation) const;
  std::optional<Refusal> broken_partition_rule(const SettledRequest& settled,
                                               const AccountChoice& choice) const;
  FitVerdict try_one_way(const SettledRequest& settled, const AccountChoice& choice) const;

  const Snapshot& snapshot_;
  const Partition& partition_;
  NodeList nodes_;
  PlannedNodes planned_;
};

/// The longest times that the account and the QOS allow a job.
std::vector<seconds> wall_time_caps(const std::vector<const Limit*>& limits);

}  // namespace cs
