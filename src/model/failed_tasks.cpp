#include "cluster_status/model/failed_tasks.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <tuple>
#include <utility>

#include "cluster_status/model/access.h"
#include "cluster_status/model/node.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs {
namespace {

using WayOfEnding = std::tuple<JobState, std::optional<int64_t>, std::optional<int64_t>>;

WayOfEnding ending_of(const Job& job) { return {job.state, job.exit_code, job.signal}; }

// A sweep is often a grid, in which a fixed step may meet only one kind of task. Multiples of the
// golden ratio spread as evenly, and fall in with no period.
std::vector<const Job*> spread_sample(const std::vector<const Job*>& jobs, size_t count) {
  const auto scattered = [](size_t place) {
    return std::fmod(static_cast<double>(place) * std::numbers::phi, 1.0);
  };
  std::vector<size_t> places(jobs.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::sort(places, {}, scattered);
  places.resize(count);
  std::ranges::sort(places);
  std::vector<const Job*> sample;
  sample.reserve(count);
  for (const size_t place : places) {
    sample.push_back(jobs[place]);
  }
  return sample;
}

// The scheduler's notices say no more than the state, and many errors name the node.
std::string pattern_of(const Job& job, const ErrorLine& error) {
  if (job.state != JobState::Failed) return "";
  return error_pattern(job.nodes.empty() ? error.text : replace_all(error.text, job.nodes, "0"));
}

// Nothing where no node of it is known.
std::optional<int64_t> most_memory_in(const Partition* partition, const Job& job,
                                      const Snapshot& snapshot) {
  if (partition == nullptr) return std::nullopt;
  const bool needs_gpus = job.amount(resource::kGpu) > 0;
  std::optional<int64_t> most;
  for (const Node& node : snapshot.nodes) {
    if (contains(node.partitions, snapshot.index_of(*partition)) &&
        (!needs_gpus || node.has_gpus())) {
      most = std::max(most.value_or(0), node.mem_allocatable());
    }
  }
  return most;
}

void ask_for_more_memory(const Job& job, std::optional<int64_t> most, LargerRequest& larger) {
  const int64_t had = job.amount(resource::kMemory).value_or(0) /
                      std::max<int64_t>(1, job.amount(resource::kNode).value_or(1));
  if (had == 0) return;
  const int64_t wanted = std::min(2 * had, most.value_or(2 * had));
  if (wanted > had) {
    larger.memory = std::max(larger.memory.value_or(0), wanted);
  } else {
    larger.is_at_most_memory = true;
  }
}

// The partition's own limit, or a lower one of the job's account or QOS.
std::optional<seconds> most_time_in(const Partition* partition, const Job& job,
                                    const Snapshot& snapshot) {
  if (partition == nullptr) return std::nullopt;
  std::optional<seconds> most = partition->max_time;
  const Admission admission = admit(snapshot, *partition, job.account, job.qos);
  if (!admission.is_granted()) return most;
  for (const Limit* limit : limits_for(snapshot, *partition, admission.choices.front())) {
    if (limit->measure == Limit::Measure::WallMinutes && limit->scope == Limit::Scope::PerJob) {
      most = std::min(most.value_or(seconds::max()), seconds(minutes(limit->cap)));
    }
  }
  return most;
}

void ask_for_more_time(const Job& job, std::optional<seconds> most, LargerRequest& larger) {
  // The scheduler counts in minutes.
  const seconds had = std::max<seconds>(1min, job.limit.value_or(0s));
  if (job.limit.value_or(kUnlimited) == kUnlimited) return;
  const seconds wanted = std::min(2 * had, most.value_or(2 * had));
  if (wanted > had) {
    larger.time = std::max(larger.time.value_or(0s), wanted);
  } else {
    larger.is_at_most_time = true;
  }
}

}  // namespace

int64_t TaskFailure::count() const {
  int64_t count = 0;
  for (const Job* job : jobs) {
    count += job->tasks;
  }
  return count;
}

std::vector<int64_t> TaskFailure::tasks() const {
  std::vector<int64_t> tasks;
  for (const Job* job : jobs) {
    append(tasks, task_indices(*job));
  }
  return tasks;
}

std::vector<const Job*> sample_failed_jobs(const std::vector<Job>& jobs, size_t most) {
  std::map<WayOfEnding, std::vector<const Job*>> by_ending;
  for (const Job& job : jobs) {
    if (went_wrong(job.state)) {
      by_ending[ending_of(job)].push_back(&job);
    }
  }
  // The small groups come first, and leave what they do not need to the large ones.
  std::vector<std::vector<const Job*>> groups;
  groups.reserve(by_ending.size());
  for (auto& [ending, group] : by_ending) {
    groups.push_back(std::move(group));
  }
  std::ranges::stable_sort(groups, {}, [](const auto& group) { return group.size(); });

  std::vector<const Job*> sample;
  size_t groups_left = groups.size();
  for (const std::vector<const Job*>& group : groups) {
    const size_t share = std::min(group.size(), (most - sample.size()) / groups_left--);
    append(sample, spread_sample(group, share));
  }
  return sample;
}

std::vector<TaskFailure> group_failures(const std::vector<Job>& jobs,
                                        const std::map<std::string, ErrorLine>& errors) {
  std::vector<TaskFailure> failures;
  std::map<std::pair<WayOfEnding, std::optional<std::string>>, size_t> places;
  for (const Job& job : jobs) {
    if (!went_wrong(job.state)) continue;
    const ErrorLine* error = find_value(errors, job.id);
    std::optional<std::string> pattern;
    if (error != nullptr) {
      pattern = pattern_of(job, *error);
    }

    const auto [place, is_new] = places.try_emplace({ending_of(job), pattern}, failures.size());
    if (is_new) {
      failures.emplace_back();
    }
    TaskFailure& failure = failures[place->second];
    failure.jobs.push_back(&job);
    if (error != nullptr && (!failure.error || failure.error->text.empty())) {
      failure.error = *error;
    }
  }
  std::ranges::stable_sort(failures, {}, [](const TaskFailure& failure) {
    return std::pair(!failure.error, -count_of(failure.jobs));
  });
  return failures;
}

LargerRequest larger_request(const std::vector<TaskFailure>& failures, const Snapshot& snapshot) {
  LargerRequest larger;
  for (const TaskFailure& failure : failures) {
    const Job& job = *failure.jobs.front();
    const Partition* partition = find_by_name(snapshot.partitions, job.partition);
    const ErrorLine::Shortage shortage = failure.error.value_or(ErrorLine()).shortage;
    if (job.state == JobState::OutOfMemory || shortage == ErrorLine::Shortage::Memory) {
      ask_for_more_memory(job, most_memory_in(partition, job, snapshot), larger);
    } else if (job.state == JobState::TimedOut) {
      ask_for_more_time(job, most_time_in(partition, job, snapshot), larger);
    } else if (shortage == ErrorLine::Shortage::GpuMemory) {
      larger.lacks_gpu_memory = true;
    }
  }
  return larger;
}

}  // namespace cs
