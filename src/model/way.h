// The ways in which the user could submit a request to one partition.

#pragma once

#include <optional>
#include <vector>

#include "cluster_status/model/access.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/refusal.h"
#include "cluster_status/model/request.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/time.h"
#include "gpu_spelling.h"
#include "queue_position.h"

namespace cs {

/// A request with everything settled: one partition, account, QOS, reservation and spelling of its
/// GPUs.
struct Way {
  const Snapshot& snapshot;
  const Partition& partition;
  /// Its `gpu_type` is the site's own name, and its `excluded_nodes` are sorted.
  Request request;
  AccountChoice choice;
  std::vector<const Limit*> limits;
  const Reservation* reservation = nullptr;
  /// Empty for no limit.
  std::optional<seconds> time_limit;
  /// An untyped request must not land on MIG slices.
  bool whole_cards_only = false;
  QueuePosition position;

  seconds duration() const { return time_limit.value_or(kEndlessJob); }
};

struct Ways {
  /// The plainest comes first.
  std::vector<Way> list;
  /// Why there is none, where there is none.
  Refusal refusal;
};

Ways ways_to_submit(const Snapshot& snapshot, const Partition& partition, const Request& request,
                    const std::vector<GpuSpelling>& spellings);

/// A rule of the partition or the site that the job breaks on whichever nodes.
std::optional<Refusal> broken_partition_rule(const Way& way);

/// The longest times that the account and the QOS allow a job.
std::vector<seconds> wall_time_caps(const std::vector<const Limit*>& limits);

}  // namespace cs
