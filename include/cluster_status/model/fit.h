// Where a job can start now.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/model/refusal.h"
#include "cluster_status/model/request.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/time.h"

namespace cs {

struct FitOption {
  /// Complete enough to submit: one partition, the site's name for the type, and an account, a QOS
  /// or a reservation where one is needed.
  Request request;
  /// One set of nodes that has room. The scheduler may choose another.
  std::vector<std::string> nodes;
  bool mig = false;
  bool preemptible = false;
  /// Idle cards of the wanted kind in the partition.
  int64_t free_gpus = 0;
  /// Jobs that wait in the partition.
  int64_t pending = 0;

  const std::string& partition() const { return request.partitions.front(); }
};

/// A shorter time limit with which a request fits.
struct ShorterTime {
  enum class Cause { TimeLimit, InReservation, BeforeMaintenance, BeforeReservation };

  seconds time = 0s;
  Cause cause = Cause::TimeLimit;
  std::string reservation;
};

/// The nearest requests that do fit. Each changes one thing.
struct FitHints {
  std::optional<ShorterTime> time;
  std::optional<int64_t> gpus;
  /// `gpus` is for each of several nodes.
  bool gpus_are_per_node = false;
  std::optional<int64_t> cpus_per_task;
  std::optional<int64_t> mem;
  std::optional<int64_t> nodes;
  /// It has room on nodes that are planned for waiting jobs.
  bool may_backfill = false;
};

struct FitRejection {
  std::string partition;
  Refusal refusal;
  FitHints hints;
  /// It would fit if the running jobs were gone.
  bool busy = false;
  /// When their limits free enough, on the cluster's clock. It needs `Snapshot::all_jobs`.
  std::optional<sys_seconds> free_at;
};

struct Fit {
  /// Best first.
  std::vector<FitOption> options;
  std::vector<FitRejection> rejected;
};

/// Considers the request's partitions, else `shown`, else all.
Fit find_fit(const Snapshot& snapshot, const Request& request,
             const std::vector<std::string>& shown = {});

}  // namespace cs
