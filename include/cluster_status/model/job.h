// Jobs and measured cards. Memory is in MiB, and moments are on the cluster's clock.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"

namespace cs {

/// One GPU as it was measured.
struct Card {
  std::string node;
  /// On its node.
  int64_t index = 0;
  std::string name;
  std::optional<int64_t> mem_used;
  std::optional<int64_t> mem_total;
  /// In percent.
  std::optional<int64_t> util;
  /// On this machine's clock.
  sys_seconds measured_at;
  /// A job holds it, and it was below IDLE_GPU_PERCENT.
  bool is_idle = false;
};

/// Names one card of a cluster.
struct CardId {
  std::string node;
  int64_t index = 0;

  bool operator<(const CardId& other) const {
    return std::tie(node, index) < std::tie(other.node, other.index);
  }
};

/// What the node agent measured, for a job or a node.
struct Usage {
  /// How many CPUs were kept busy.
  std::optional<double> cpus;
  std::optional<int64_t> memory;
  bool overloaded = false;
};

/// In the order of a job's life. From `Completed` on, the job is over.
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
  /// It left the queue in a way that nothing recorded.
  Gone,
  /// Only in the history: this run is over, and the job waits for another.
  Requeued
};

/// The names in our JSON and in the history, such as "OUT_OF_MEMORY".
std::string_view state_name(JobState state);
std::optional<JobState> state_named(std::string_view name);

constexpr bool is_over(JobState state) { return state >= JobState::Completed; }
/// It is over, or only cleaning up.
constexpr bool has_stopped(JobState state) { return state >= JobState::Completing; }
constexpr bool holds_resources(JobState state) {
  return state != JobState::Pending && !has_stopped(state);
}

/// What the scheduler is doing with a job, where the state does not tell.
enum class JobPhase { Ordinary, Signalling, StagingOut, Requeued };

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

/// Whether the job goes on waiting until someone changes it.
bool never_starts(WaitCause cause);

/// In place of a time limit.
inline constexpr seconds kUnlimited = -1s;
/// How long a job without a time limit is taken to run.
inline constexpr seconds kEndlessJob = days(365);
/// A card that is free for less than this is of no use.
inline constexpr seconds kShortJob = 10min;

struct Job {
  /// As people write it: "7", "7_3", "7_[4-9%2]" or "7+1".
  std::string id;
  /// The plain number, which array tasks have too.
  std::string number;
  std::string name;
  std::string partition;
  std::string user;
  std::string group;
  std::string account;
  std::string qos;

  JobState state = JobState::Pending;
  JobPhase phase = JobPhase::Ordinary;
  WaitCause cause = WaitCause::Unknown;
  /// More than 1 where a row stands for many array tasks.
  int64_t tasks = 1;

  std::optional<seconds> elapsed;
  /// May be `kUnlimited`.
  std::optional<seconds> limit;
  std::optional<sys_seconds> submit;
  /// While the job waits, this is the scheduler's estimate.
  std::optional<sys_seconds> start;
  /// While the job runs, this is when it reaches its limit.
  std::optional<sys_seconds> end;

  Resources resources;
  /// A host list.
  std::string nodes;
  std::vector<CardId> held_cards;
  /// The ids of the jobs that it depends on.
  std::vector<std::string> depends_on;

  std::string command;
  std::string work_dir;
  /// The output file's name as it was given, which the scheduler may still have to fill in.
  std::string output_pattern;
  std::optional<int64_t> exit_code;
  std::optional<int64_t> signal;
  std::optional<int64_t> peak_memory;

  // The scheduler's own words, for display only.
  std::string state_text;
  std::string elapsed_text;
  std::string limit_text;
  std::string gres_text;
  std::string reason_text;

  std::vector<Card> gpus;
  std::optional<Usage> usage;
  /// How many measured cards have been idle for the set time.
  int64_t idle_gpus = 0;

  std::optional<int64_t> amount(std::string_view name) const { return amount_of(resources, name); }
  /// Empty unless it belongs to an array.
  std::string_view array_id() const;
  bool is_array_task() const { return contains(id, '_'); }
  /// Whether the id names a range of array tasks.
  bool is_task_range() const { return contains(id, '['); }
  /// The id by which its nodes know it.
  const std::string& number_or_id() const { return number.empty() ? id : number; }
};

std::optional<double> gpu_hours(const Job& job);
std::optional<seconds> time_left(const Job& job);
/// It is in the last tenth of its time, and at most in the last quarter of an hour. Very short jobs
/// never are.
bool is_near_limit(const Job& job);
/// The scheduler's estimate, for a waiting job that can start.
std::optional<sys_seconds> start_estimate(const Job& job);
/// A range of array tasks as one id a task. Any other job gives its own id.
std::vector<std::string> task_ids(const Job& job);

}  // namespace cs
