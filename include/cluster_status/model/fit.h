// Where a job can start now.
#pragma once

#include "cluster_status/model/snapshot.h"

namespace cs {

/// What a job asks for. Memory is in MiB, times in seconds.
struct Request {
  /// As the user wrote it; empty takes any.
  std::string gpu_type;
  std::optional<Int> gpus_per_node, gpus, gpus_per_task;
  std::optional<Int> min_nodes, max_nodes, tasks, tasks_per_node, cpus_per_task, cpus_per_gpu;
  /// A `mem` of 0 is all of a node's.
  std::optional<Int> mem, mem_per_cpu, mem_per_gpu;
  /// `kUnlimited`, or seconds.
  std::optional<Int> time;
  /// Other countable resources, for each node.
  Resources extras;
  Strings partitions, exclude, required_nodes;
  std::string constraint, account, qos, reservation;
  bool whole_nodes = false, one_user = false;
  /// Written as --gpus-per-node and not as --gres. The two spellings do not override each other.
  bool spelled_per_node = false;

  bool wants_gpus() const { return gpus_per_node || gpus || gpus_per_task; }
};

struct FitOption {
  /// Complete enough to submit: one partition, the site's name for the type, and an account, QOS or reservation where
  /// needed.
  Request request;
  /// One set of nodes that has room. The scheduler may choose another.
  Strings nodes;
  bool mig = false, preempts = false;
  /// Idle cards of the wanted kind, and jobs waiting, in the partition.
  Int free_gpus = 0, pending = 0;
};

struct FitRejection {
  std::string partition, reason;
  /// It would fit if the running jobs were gone.
  bool busy = false;
  /// When their limits free enough, on the cluster's clock. Needs `Snapshot::all_jobs`.
  std::optional<Int> free_at = {};
};

struct Fit {
  /// Best first.
  std::vector<FitOption> options;
  std::vector<FitRejection> rejected;
};

/// Considers the request's partitions, else `shown`, else all.
Fit find_fit(const Snapshot& snapshot, const Request& request, const Strings& shown = {});

/// Evaluates a constraint such as "a100&(ib|nvlink)" on comma-separated features. Empty where it has a form that we
/// do not model (counts, brackets).
std::optional<bool> features_match(View constraint, View features);

}  // namespace cs
