// How a site's scheduler chooses among jobs: priority, backfill and preemption.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "cluster_status/text/time.h"

namespace cs {

/// A job's priority is the sum of these weights, each times a factor from 0 to 1. All are 0 where
/// jobs start in the order of their submission.
struct PriorityWeights {
  double fair_share = 0;
  double qos = 0;
  double partition = 0;
  double size = 0;
  /// The factor is the job's share of its partition's total. The keys are those of `Resources`.
  std::map<std::string, double> resources;

  bool favours_small_jobs = false;
  bool divides_size_by_time = false;
  // Without these, the factor is the plain number.
  bool scales_qos = true;
  bool scales_partition = true;
  bool scales_resources = true;
};

/// Backfill gives waiting jobs a plan each, and starts a later job that delays none of those.
struct BackfillRules {
  bool enabled = true;
  /// How far ahead it plans.
  seconds window = 24h;
  /// It rounds the times of its plans down to a multiple of this.
  seconds resolution = 1min;
  /// It looks for room in steps that double, so that a far plan is later than it need be.
  bool doubles_its_steps = true;

  // How many jobs it looks at in one pass.
  int64_t most_jobs = 500;
  std::optional<int64_t> most_per_user;
  std::optional<int64_t> most_per_partition;
  std::optional<int64_t> most_per_user_in_partition;
  std::optional<int64_t> most_per_user_in_account;

  sys_seconds round_down(sys_seconds time) const {
    return time - time.time_since_epoch() % resolution;
  }
};

/// Why backfill does not get as far as a new job.
struct BackfillCap {
  enum class Kind { NoBackfill, AllJobs, Partition, User };

  Kind kind = Kind::AllJobs;
  /// How many jobs of that kind it looks at.
  int64_t jobs = 0;
};

/// Which jobs may take another's place.
enum class PreemptionRule { None, HigherTier, ListedQos };

/// What happens to a job that is preempted. A suspended one keeps its cards and memory.
enum class PreemptionMode { Never, Suspend, Evict };

struct PreemptionRules {
  PreemptionRule rule = PreemptionRule::HigherTier;
  /// For a QOS that has none of its own.
  PreemptionMode mode = PreemptionMode::Never;
  /// A job is safe until it has run this long.
  seconds exempt_time = 0s;
};

}  // namespace cs
