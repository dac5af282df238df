// Everyone's jobs, as far as they decide when a new one starts. Memory is in MiB, and moments are
// on the cluster's clock.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/text/time.h"

namespace cs {

/// Whose job it is, and where it may run. Many jobs share one.
struct JobOrigin {
  std::string user;
  std::string account;
  std::string qos;
  std::string reservation;
  /// Indices into the snapshot's list.
  std::vector<size_t> partitions;
};

/// What a waiting job means for other jobs.
enum class Standing {
  /// It waits for nodes, and takes them when its turn comes.
  Competing,
  /// The scheduler looks at it, but a limit or the like keeps it from taking any node.
  HeldBack,
  /// It waits for a time, a person or another job, and the scheduler does not look at it.
  Ineligible
};

Standing standing_of(WaitCause cause, bool has_plan);

/// One job, or the tasks of one array.
struct WaitingJob {
  /// Its id, or its array's.
  int64_t number = 0;
  size_t origin = 0;
  int64_t priority = 0;
  Standing standing = Standing::Competing;
  /// The main scheduler gives its partitions' nodes to no later job.
  bool holds_up_partitions = true;
  // These three are known only of a competing job.
  int64_t tasks = 1;
  /// For each task.
  int64_t gpus = 0;
  /// An index into `Queue::demand`, if it asks for any.
  std::optional<size_t> demand;
};

/// What the competing jobs of one origin ask for, of one type of card.
struct GpuDemand {
  size_t origin = 0;
  /// Empty for any.
  std::string gpu_type;
  int64_t gpus = 0;
};

/// The scheduler keeps whole nodes for a waiting job during this time.
struct Plan {
  /// An index into `Queue::waiting`.
  size_t job = 0;
  sys_seconds start;
  sys_seconds end;
};

struct RunningJob {
  std::string id;
  size_t origin = 0;
  sys_seconds start;
  /// When it reaches its limit, if it has one.
  std::optional<sys_seconds> end;

  // What it holds on all of its nodes together.
  int64_t nodes = 1;
  int64_t cpus = 0;
  int64_t memory = 0;
  int64_t gpus = 0;
  /// Empty where the job does not tell.
  std::string gpu_type;
};

/// Each node lists the plans and the running jobs that are on it.
struct Queue {
  /// Everyone's plans were read. Otherwise `Node::planned` is all that tells of them.
  bool plans_known = false;
  /// Everyone's running jobs are listed.
  bool running_known = false;

  std::vector<JobOrigin> origins;
  /// Without the ineligible ones.
  std::vector<WaitingJob> waiting;
  std::vector<GpuDemand> demand;
  std::vector<Plan> plans;
  std::vector<RunningJob> running;
};

}  // namespace cs
