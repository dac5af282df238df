// Jobs and measured cards. Memory is in MiB, and moments are on the cluster's clock.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "cluster_status/model/resources.h"
#include "cluster_status/model/wait_estimate.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"

namespace cs {

/// Names one card or MIG slice of a cluster, by the number under which the scheduler gives it out.
struct CardId {
  std::string node;
  int64_t index = 0;

  bool operator<(const CardId& other) const {
    return std::tie(node, index) < std::tie(other.node, other.index);
  }
};

/// One GPU as it was measured.
struct Card {
  std::string node;
  /// What people call it on its node. Only `id` ties it to jobs and to other measurements.
  int64_t index = 0;
  /// The scheduler's, where that can be told.
  std::optional<int64_t> number;
  std::string name;
  std::optional<int64_t> mem_used;
  std::optional<int64_t> mem_total;
  /// In percent.
  std::optional<int64_t> util;
  /// On this machine's clock.
  sys_seconds measured_at;
  /// A job holds it, and it was below IDLE_GPU_PERCENT.
  bool is_idle = false;

  std::optional<CardId> id() const {
    if (!number) return std::nullopt;
    return CardId{.node = node, .index = *number};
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
/// It ended, and not by its own success or its owner's wish.
constexpr bool went_wrong(JobState state) {
  return state == JobState::Failed ||
         (state >= JobState::TimedOut && state <= JobState::NodeFailed);
}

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
  /// It depends on a job that will itself never start.
  StuckDependency,
  HeldByUser,
  HeldByAdmin,
  LaunchFailed,
  BeginTime,
  ArrayThrottle,
  /// The array has room again, and the scheduler has yet to try its next task.
  NextTask,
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
/// Whether nothing holds the job back but other jobs, as is usual for the rest of a sweep.
bool waits_its_turn(WaitCause cause);

/// In place of a time limit.
inline constexpr seconds kUnlimited = -1s;
/// How long a job without a time limit is taken to run.
inline constexpr seconds kEndlessJob = days(365);
/// A card that is free for less than this is of no use.
inline constexpr seconds kShortJob = 10min;

/// Which of the jobs that it depends on a job has to wait for.
enum class DependencyRule {
  All,
  Any,
  /// Each task waits for the one with its index.
  SameTask
};

/// Where a job writes. The names are as they were given, so the scheduler may still have to fill
/// them in.
struct JobOutput {
  /// Empty for the scheduler's default.
  std::string out;
  /// Empty where errors go into `out`.
  std::string errors;
  /// The scheduler has told it. Otherwise the job's script may say more.
  bool is_certain = false;
  /// It went to the user's terminal, and into no file.
  bool is_terminal = false;
  /// The job is known only from the site's snapshot, which tells no paths.
  bool is_withheld = false;
};

/// Where a waiting job stands among those that compete with it.
struct PlaceInLine {
  /// Jobs, with an array's tasks one by one as far as its throttle lets them run.
  int64_t ahead = 0;
  std::string partition;
  /// The model that it waits for. Empty where it could get several, or wants none.
  std::string cards;
};

/// The array's id in that of one or more of its tasks. Any other id stays as it is.
inline std::string_view whole_id_of(std::string_view id) { return before(before(id, '_'), '['); }
/// Whether the id is that of one or more of an array's tasks.
inline bool names_tasks(std::string_view id) { return whole_id_of(id).size() < id.size(); }
/// The "3" of "7_3", or the "4-9%2" of "7[4-9%2]". Empty for any other id.
std::string_view task_list_of(std::string_view id);

struct Job {
  /// As the scheduler's users write it: "7", "7+1", a task such as "7_3" or "7[3]", or a range of
  /// tasks such as "7_[4-9%2]" or "7[4-9%2]".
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
  /// How many of them wait only for room. Only the list of everyone's jobs tells that.
  int64_t competing_tasks = 0;
  /// How many of the snapshot's folded jobs wait just as this one does.
  int64_t folded_alike = 0;

  std::optional<seconds> elapsed;
  /// May be `kUnlimited`.
  std::optional<seconds> limit;
  std::optional<sys_seconds> submit;
  /// While the job waits, this is the scheduler's estimate.
  std::optional<sys_seconds> start;
  /// While the job runs, this is when it reaches its limit.
  std::optional<sys_seconds> end;

  Resources resources;
  /// The type that it asked for, in the site's words. Empty where any will do.
  std::string gpu_type;
  /// A host list.
  std::string nodes;
  std::vector<CardId> held_cards;
  /// How many cards it has on each node, where the scheduler does not tell which.
  std::vector<std::pair<std::string, int64_t>> cards_by_node;
  /// A host list: where the scheduler plans to start it.
  std::string planned_nodes;
  /// The ids of the jobs that it depends on.
  std::vector<std::string> depends_on;

  DependencyRule dependency_rule = DependencyRule::All;
  /// It was submitted with a hold, a begin time or a reservation.
  bool was_deferred = false;
  /// How often it was requeued.
  int64_t restarts = 0;
  std::string command;
  std::string work_dir;
  JobOutput output;
  /// As the accounting has it. It is kept only for a job that went wrong.
  std::string submit_line;
  std::optional<int64_t> exit_code;
  std::optional<int64_t> signal;
  std::optional<int64_t> peak_memory;
  /// The line of its output that tells why it failed. It is unset until that was looked for.
  std::optional<std::string> error_line;
  // Each is set only for the first few of the user's waiting jobs.
  std::optional<PlaceInLine> place;
  std::optional<WaitForecast> usual_wait;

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
  /// The id of its array, or else its own.
  std::string_view whole_id() const { return whole_id_of(id); }
  bool is_array_task() const { return names_tasks(id); }
  /// Whether the id names a range of array tasks.
  bool is_task_range() const;
  /// Its name without the "[3]" that LSF gives each task.
  std::string_view whole_name() const;
  /// The id by which its nodes know it.
  const std::string& number_or_id() const { return number.empty() ? id : number; }
};

std::optional<double> gpu_hours(const Job& job);
std::optional<seconds> time_left(const Job& job);
/// It is in the last tenth of its time, and at most in the last quarter of an hour. Very short jobs
/// never are.
bool is_near_limit(const Job& job);
/// No limit, person or other job holds it.
bool waits_only_for_room(const Job& job);
/// The scheduler's estimate, for a waiting job that can start.
std::optional<sys_seconds> start_estimate(const Job& job);
/// The 7 of "7_3" or "7+1", or 0.
int64_t leading_number_of(std::string_view id);
/// A range of array tasks as one id a task. Any other job gives its own id.
std::vector<std::string> task_ids(const Job& job);
/// Empty unless it belongs to an array.
std::vector<int64_t> task_indices(const Job& job);
/// Makes an array's row stand for just these tasks.
void set_task_indices(Job& job, const std::vector<int64_t>& tasks);
/// How many tasks may run at once, where the id of a range says so.
std::optional<int64_t> array_throttle(const Job& job);

}  // namespace cs
