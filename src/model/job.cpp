#include "cluster_status/model/job.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"

namespace cs {
namespace {

struct StateName {
  JobState state;
  std::string_view name;
};

// These are released, and stored in users' history files.
constexpr auto kStateNames = std::to_array<StateName>({
    {JobState::Pending, "PENDING"},
    {JobState::Configuring, "CONFIGURING"},
    {JobState::Running, "RUNNING"},
    {JobState::Suspended, "SUSPENDED"},
    {JobState::Completing, "COMPLETING"},
    {JobState::Completed, "COMPLETED"},
    {JobState::Failed, "FAILED"},
    {JobState::Cancelled, "CANCELLED"},
    {JobState::TimedOut, "TIMEOUT"},
    {JobState::OutOfMemory, "OUT_OF_MEMORY"},
    {JobState::Preempted, "PREEMPTED"},
    {JobState::NodeFailed, "NODE_FAIL"},
    {JobState::Gone, "ENDED"},
    {JobState::Requeued, "REQUEUED"},
});

// In the spelling of the job's own id.
std::string id_of_tasks(const Job& job, std::string_view list) {
  if (!contains(job.id, '_')) return fmt::format("{}[{}]", job.array_id(), list);
  if (parse_count(list)) return fmt::format("{}_{}", job.array_id(), list);
  return fmt::format("{}_[{}]", job.array_id(), list);
}

}  // namespace

std::string_view state_name(JobState state) {
  return std::ranges::find(kStateNames, state, &StateName::state)->name;
}

std::optional<JobState> state_named(std::string_view name) {
  const StateName* entry = find_by_name(kStateNames, name);
  if (entry == nullptr) return std::nullopt;
  return entry->state;
}

bool never_starts(WaitCause cause) {
  return is_one_of(cause, {WaitCause::DeadDependency, WaitCause::StuckDependency,
                           WaitCause::TooLong, WaitCause::TooLarge, WaitCause::Invalid});
}

bool waits_its_turn(WaitCause cause) {
  return is_one_of(cause, {WaitCause::Unknown, WaitCause::Resources, WaitCause::Priority,
                           WaitCause::ArrayThrottle, WaitCause::NextTask, WaitCause::Starting});
}

std::string_view task_list_of(std::string_view id) {
  id.remove_prefix(whole_id_of(id).size());
  consume_prefix(id, "_");
  consume_prefix(id, "[");
  return before(id, ']');
}

std::string_view Job::array_id() const { return is_array_task() ? whole_id() : std::string_view(); }

std::string_view Job::whole_name() const {
  std::string_view whole = name;
  const std::string_view index = std::string_view(id).substr(whole_id().size());
  if (index.starts_with('[')) {
    consume_suffix(whole, index);
  }
  return whole;
}

bool Job::is_task_range() const {
  return contains(id, '[') && (contains(id, '_') || !parse_count(task_list_of(id)));
}

std::optional<double> gpu_hours(const Job& job) {
  const auto gpus = job.amount(resource::kGpu);
  if (!gpus || !job.elapsed) return std::nullopt;
  return static_cast<double>(*gpus) * static_cast<double>(job.elapsed->count()) / 3600;
}

std::optional<seconds> time_left(const Job& job) {
  if (!job.elapsed || job.limit.value_or(0s) <= 0s) return std::nullopt;
  return std::max(0s, *job.limit - *job.elapsed);
}

bool waits_only_for_room(const Job& job) {
  // Nodes count as unavailable also while they are kept for a job ahead.
  return job.state == JobState::Pending &&
         (is_one_of(job.cause, {WaitCause::Unknown, WaitCause::Resources, WaitCause::Priority}) ||
          (job.cause == WaitCause::NodesUnavailable && job.start));
}

std::optional<sys_seconds> start_estimate(const Job& job) {
  if (job.state != JobState::Pending || never_starts(job.cause)) return std::nullopt;
  return job.start;
}

bool is_near_limit(const Job& job) {
  if (!job.elapsed || job.limit.value_or(0s) < 2min) return false;
  const seconds margin = std::clamp<seconds>(*job.limit / 10, 1min, 15min);
  return *job.limit - *job.elapsed <= margin;
}

int64_t leading_number_of(std::string_view id) {
  return parse_count(take_while(id, is_digit)).value_or(0);
}

std::vector<std::string> task_ids(const Job& job) {
  if (!job.is_task_range()) return {job.id};
  std::vector<std::string> ids;
  for (const int64_t task : task_indices(job)) {
    ids.push_back(id_of_tasks(job, std::to_string(task)));
  }
  return ids;
}

std::vector<int64_t> task_indices(const Job& job) {
  constexpr size_t kMostTasks = 200'000;
  return expand_range(task_list_of(job.id), kMostTasks);
}

void set_task_indices(Job& job, const std::vector<int64_t>& tasks) {
  const auto throttle = array_throttle(job);
  std::string ranges = format_range(tasks);
  if (tasks.size() != 1 && throttle) {
    ranges += fmt::format("%{}", *throttle);
  }
  job.id = id_of_tasks(job, ranges);
  job.tasks = count_of(tasks);
}

std::optional<int64_t> array_throttle(const Job& job) {
  if (!contains(job.id, '%')) return std::nullopt;
  return parse_count(before(after_last(job.id, '%'), ']'));
}

}  // namespace cs
