// Jobs and measured cards. Memory is in MiB; instants are on the cluster's clock.
#pragma once

#include <map>

#include "cluster_status/text/strings.h"

namespace cs {

/// One GPU as nvidia-smi saw it.
struct Card {
  std::string node;
  /// On its node.
  Int index = 0;
  std::string name;
  std::optional<Int> mem_used, mem_total, util;
  /// When it was measured, on this machine's clock.
  Int measured_at = 0;
};

/// What the node agent measured.
struct Usage {
  std::optional<double> cpus;
  std::optional<Int> memory;
  bool overloaded = false;
};

/// From `Completed` on, the job is over. `Gone` left the queue in a way that nothing recorded.
enum class JobState {
  Pending,
  Configuring,
  Running,
  Suspended,
  Completing,
  Completed,
  Failed,
  Cancelled,
  TimedOut,
  OutOfMemory,
  Preempted,
  NodeFailed,
  Gone
};

/// "PENDING", "OUT_OF_MEMORY", ...: the names in our JSON and history.
View state_name(JobState state);
std::optional<JobState> state_named(View name);
constexpr bool is_over(JobState state) { return state >= JobState::Completed; }
constexpr bool holds_resources(JobState state) { return state > JobState::Pending && state < JobState::Completing; }

enum class WaitCause {
  Unknown,
  Resources,
  Priority,
  Dependency,
  DeadDependency,
  HeldByUser,
  HeldByAdmin,
  LaunchFailed,
  BeginTime,
  ArrayThrottle,
  NodesUnavailable,
  Maintenance,
  Reservation,
  Licences,
  PartitionClosed,
  UserLimit,
  GroupLimit,
  Budget,
  TooLong,
  TooLarge,
  Invalid,
  Suspended,
  Starting
};

/// Whether the job stays waiting until someone changes it.
bool never_starts(WaitCause cause);

/// Amounts by resource: "cpu", "mem", "node", "gpu", "gpu:TYPE".
using Resources = std::map<std::string, Int, std::less<>>;

struct HeldCard {
  std::string node;
  Int index = 0;
};

inline constexpr Int kUnlimited = -1;

struct Job {
  /// As people write it: "7", "7_3", "7_[4-9%2]", "7+1".
  std::string id;
  /// The plain number, which array tasks have too.
  std::string number;
  std::string name, partition, user, group, account, qos;
  JobState state = JobState::Pending;
  /// The scheduler's own words.
  std::string state_text, elapsed, limit, nodes, gres, reason, dependency;
  WaitCause cause = WaitCause::Unknown;
  /// More than 1 where a row stands for many array tasks.
  Int tasks = 1;
  std::optional<Int> elapsed_s, limit_s;
  /// While a job waits, `start` is an estimate; while it runs, `end` is its limit.
  std::optional<Int> submit, start, end;
  Resources resources;
  /// Ids of the jobs that it depends on.
  Strings after;
  std::string command, work_dir, output;
  std::optional<Int> exit_code, signal, peak_memory;
  std::vector<HeldCard> held;
  std::vector<Card> gpus;
  std::optional<Usage> usage;
  /// How many measured cards have been idle for the set time.
  Int idle_gpus = 0;

  std::optional<Int> amount(View resource) const;
  /// Empty unless it belongs to an array.
  View array_id() const { return contains(id, "_") ? before(id, '_') : View(); }
};

std::optional<double> gpu_hours(const Job& job);
/// A row of many array tasks, as one id a task.
Strings task_ids(const Job& job);

}  // namespace cs
