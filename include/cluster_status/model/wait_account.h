// What a waiting job of the user's waits on, and which change would start it sooner. Moments are on
// the cluster's clock.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster_status/model/fit.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/refusal.h"
#include "cluster_status/model/request.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/waiting_line.h"
#include "cluster_status/text/time.h"

namespace cs {

/// A change that the job's owner may make.
struct JobChange {
  /// Empty where it stays.
  std::string partition;
  std::optional<seconds> time_limit;
  /// Where and when it would then start.
  FitOption option;
};

struct WaitAccount {
  /// As in `find_in_queue`.
  std::optional<size_t> in_queue;
  std::optional<WaitingLine> line;

  /// The limit or the rule that holds it, if one does.
  std::optional<FitRejection> held_by;
  /// Where the scheduler plans to run it, or else where we expect room first.
  std::vector<std::string> nodes;
  /// The running jobs that have to end first, as indices into the queue's. The last to end comes
  /// first.
  std::vector<size_t> running;
  /// Jobs that are planned on those nodes before it, as indices into the queue's waiting ones.
  std::vector<size_t> planned_before;

  /// Its request is known, and room or a limit is all that it lacks, so changes were weighed.
  bool was_weighed = false;
  /// It has room as it is, which the scheduler has yet to see.
  bool has_room = false;
  /// The best comes first.
  std::vector<JobChange> changes;
};

/// Whether another partition or a shorter time limit could make a difference.
bool may_be_helped(const Job& job);

/// `request` is what the job asks for, where that is known. Only `shown` partitions are offered,
/// unless that is empty.
WaitAccount account_for_wait(const Snapshot& snapshot, const Job& job,
                             std::optional<Request> request, const std::vector<std::string>& shown);

}  // namespace cs
