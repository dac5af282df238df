#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/resources.h"
#include "cluster_status/text/time.h"

namespace cs {

/// What a job that is already waiting keeps through a change.
struct QueuedJob {
  int64_t number = 0;
  int64_t priority = 0;
  /// The index of the partition in which it has that priority.
  size_t partition = 0;
};

/// What a job asks for. Memory is in MiB.
struct Request {
  /// As the user wrote it. Empty takes any.
  std::string gpu_type;
  /// The least memory of each card.
  std::optional<int64_t> vram;
  std::optional<int64_t> gpus_per_node;
  /// For the whole job.
  std::optional<int64_t> gpus;
  std::optional<int64_t> gpus_per_task;

  std::optional<int64_t> min_nodes;
  std::optional<int64_t> max_nodes;
  std::optional<int64_t> tasks;
  std::optional<int64_t> tasks_per_node;
  /// It sets the number of tasks, whatever `tasks` says.
  std::optional<int64_t> tasks_per_gpu;
  std::optional<int64_t> tasks_per_core;
  std::optional<int64_t> cpus_per_task;
  std::optional<int64_t> cpus_per_gpu;
  std::optional<int64_t> min_cpus_per_node;
  /// Each of its CPUs takes a whole core.
  bool one_thread_per_core = false;
  /// All of a node's tasks take the CPUs of one.
  bool tasks_share_cpus = false;

  /// For each node. May be `kWholeNode`.
  std::optional<int64_t> mem;
  std::optional<int64_t> mem_per_cpu;
  std::optional<int64_t> mem_per_gpu;
  std::optional<int64_t> mem_per_task;

  /// May be `kUnlimited`.
  std::optional<seconds> time;
  /// Other countable resources, for each node.
  Resources extras;

  std::vector<std::string> partitions;
  std::vector<std::string> excluded_nodes;
  std::vector<std::string> required_nodes;
  /// An expression for `features_match`.
  std::string constraint;
  /// Each must be among `Node::attributes`.
  std::vector<std::string> attributes;
  std::string account;
  std::string qos;
  std::string reservation;
  bool whole_nodes = false;
  bool one_user_per_node = false;
  /// It is taken off the priority.
  int64_t nice = 0;

  /// For an array: how many jobs of this shape, and how many of them may run at once.
  std::optional<int64_t> array_tasks;
  std::optional<int64_t> array_throttle;
  int64_t array_last_index = 0;

  /// It is to wait for a job, a time or a person first.
  bool is_deferred = false;
  /// Set for a job that is in the queue. Its account, its reservation and its cards' type then stay
  /// as they are.
  std::optional<QueuedJob> queued;

  bool wants_gpus() const { return gpus_per_node || gpus || gpus_per_task; }
};

/// In place of a size: all of a node's memory.
inline constexpr int64_t kWholeNode = 0;

/// Evaluates a constraint such as "a100&(ib|nvlink)" on features that are separated by commas.
/// Gives nothing for a form that we do not model, such as counts or brackets.
std::optional<bool> features_match(std::string_view constraint, std::string_view features);

}  // namespace cs
