// Where a job stands or would stand among the waiting ones.

#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/model/access.h"
#include "cluster_status/model/node.h"
#include "cluster_status/model/policy.h"
#include "cluster_status/model/queue.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/time.h"

namespace cs {

/// What the jobs ahead mean for a new one, apart from their plans.
struct Competition {
  /// Set where backfill would not look at the job. Only the main scheduler can then start it.
  std::optional<BackfillCap> passed_over;
  /// By partition: a job ahead waits there, so the main scheduler gives its nodes to no later one.
  std::vector<bool> held_up;

  bool holds_up(const Node& node) const;
};

struct JobRank {
  int64_t priority = 0;
  /// Of two with one priority, the lower goes first. A new job has the highest.
  int64_t number = std::numeric_limits<int64_t>::max();
};

class QueuePosition {
 public:
  QueuePosition(const Snapshot& snapshot, const Partition& partition, const AccountChoice& choice,
                JobRank rank, bool in_reservation);

  /// When the first job ahead is to start on the node, of those that are not over by `from`.
  std::optional<sys_seconds> first_plan_on(const Node& node, sys_seconds from) const;
  /// It reads the whole queue.
  Competition competition() const;

  bool is_ahead(const WaitingJob& job, const Partition& partition) const;
  int64_t priority() const { return rank_.priority; }

 private:
  /// What decides between two jobs before their priority does.
  enum class Precedence { Ahead, Behind, ByPriority };

  Precedence precedence_of(const JobOrigin& origin, const Partition& partition) const;
  bool is_ahead_on(const WaitingJob& job, const Node& node) const;

  const Snapshot* snapshot_;
  const Partition* partition_;
  std::string account_;
  /// Null where it is unknown.
  const Qos* qos_;
  JobRank rank_;
  bool in_reservation_;
};

}  // namespace cs
