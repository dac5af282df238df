// Where a job can start now, when it can otherwise, and what would start sooner. Moments are on the
// cluster's clock.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/model/gpu_model.h"
#include "cluster_status/model/refusal.h"
#include "cluster_status/model/request.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/wait_estimate.h"
#include "cluster_status/text/time.h"

namespace cs {

/// It takes every job to run until its time limit, and no new job to get ahead.
struct StartEstimate {
  sys_seconds time;
  /// Jobs ahead that have no plan yet, or whose plans are hidden, may make it later still.
  bool is_earliest = false;
};

struct FitOption {
  /// Complete enough to submit: one partition, the site's name for the type, and an account, a QOS
  /// or a reservation where one is needed.
  Request request;
  /// Empty where it starts now.
  std::optional<StartEstimate> later;
  /// One set of nodes that has room. The scheduler may choose another.
  std::vector<std::string> nodes;
  /// The cards that it may get, the strongest first.
  std::vector<GpuModel> models;
  /// On all its nodes together.
  int64_t gpus = 0;
  bool mig = false;
  bool preemptible = false;
  bool for_debugging = false;
  /// It is for jobs without GPUs, though some of its nodes have them.
  bool for_cpu_jobs = false;
  /// The partition admits a plainer account or QOS of the user's, under which it would wait.
  bool needs_other_account = false;
  /// The partition gives it whole nodes, though it did not ask for them.
  bool takes_whole_nodes = false;
  /// Idle cards of the wanted kind in the partition.
  int64_t free_gpus = 0;
  /// Jobs that wait in the partition and whose plans are unknown.
  int64_t rivals = 0;
  /// How many running jobs it pushes out.
  int64_t preempts = 0;
  /// For an array: how many of its tasks start now.
  std::optional<int64_t> tasks_now;
  /// How many of those have room only by preempting.
  int64_t tasks_that_preempt = 0;
  /// The time limit that it gets for want of its own.
  std::optional<seconds> default_time;
  /// The end of its reservation, where that comes before its time limit.
  std::optional<sys_seconds> cut_short_at;
  /// A budget that runs out before its time limit.
  std::optional<Limit> short_budget;

  const std::string& partition() const { return request.partitions.front(); }
  bool starts_before(const FitOption& other) const {
    return other.later && (!later || later->time < other.later->time);
  }
};

/// A shorter time limit with which a request fits.
struct ShorterTime {
  enum class Cause { TimeLimit, BeforePlan, BeforeMaintenance, BeforeReservation };

  seconds time = 0s;
  Cause cause = Cause::TimeLimit;
  std::string reservation;
};

/// The nearest requests that do fit in a partition. Each changes one thing.
struct FitHints {
  std::optional<ShorterTime> time;
  std::optional<int64_t> gpus;
  /// `gpus` is for each of several nodes.
  bool gpus_are_per_node = false;
  std::optional<int64_t> cpus_per_task;
  std::optional<int64_t> mem;
  std::optional<int64_t> nodes;
  /// It has room on nodes that are planned for waiting jobs, whose plans are unknown.
  bool may_backfill = false;
};

struct FitRejection {
  std::string partition;
  Refusal refusal;
  /// No wait helps: it would not start on an empty cluster either.
  bool never = false;
  /// How to submit it all the same, and when it would then start. Empty where we cannot tell when.
  std::optional<FitOption> queued;
  FitHints hints;
  /// What the history says of jobs like it here, where there is one.
  std::optional<WaitForecast> usual_wait;

  /// The partition lacks what was asked for, or is closed to the user.
  bool is_beside_the_point() const;
};

/// A request that differs in one thing, and starts sooner.
struct Alternative {
  enum class Change { Partition, Time, Gpus, Type, Nodes, Cpus, Memory };

  Change change = Change::Partition;
  FitOption option;
};

inline constexpr size_t kMostAlternatives = 3;

struct Fit {
  /// Those that start now. The best comes first.
  std::vector<FitOption> options;
  /// The soonest comes first, and those that are beside the point last.
  std::vector<FitRejection> rejected;
  /// Only where there is no option.
  std::vector<Alternative> alternatives;

  /// The best option, or else the wait that ends first. Null where there is neither.
  const FitOption* soonest() const;
  /// It fits nowhere, and no wait helps.
  bool is_hopeless() const;
};

/// Considers the request's partitions, else `shown`, else all that are not hidden.
Fit find_fit(const Snapshot& snapshot, const Request& asked,
             const std::vector<std::string>& shown = {});
/// Only the options of `find_fit`, which is much less work.
std::vector<FitOption> find_options(const Snapshot& snapshot, const Request& request,
                                    const std::vector<std::string>& shown = {});

/// The scheduler itself has refused `Fit::soonest` with this message. The other options become
/// alternatives, since it may refuse them too.
void withdraw_soonest(Fit& fit, const std::string& message);

}  // namespace cs
