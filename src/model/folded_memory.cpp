#include "folded_memory.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "cluster_status/model/folded_jobs.h"
#include "cluster_status/model/job.h"

namespace cs {
namespace {

constexpr size_t kFewestFoldedAtOnce = 100;
constexpr seconds kLongestOverstay = 1h;

// An array's error lines are few, and tell that no more of its tasks need be read.
bool is_needed_whole(const TrackedJob& tracked) {
  return tracked.job.is_array_task() ? tracked.job.error_line || tracked.held_since
                                     : !tracked.end_told;
}

std::map<JobKey, const Job*> jobs_to_fold(const JobMemory& memory) {
  std::vector<const TrackedJob*> ended;
  for (const auto& [id, tracked] : memory.jobs) {
    if (is_over(tracked.job.state) && tracked.job.end) {
      ended.push_back(&tracked);
    }
  }
  std::ranges::stable_sort(ended, std::greater(),
                           [](const TrackedJob* one) { return one->job.end; });

  JobSampler sampler;
  std::map<JobKey, const Job*> chosen;
  for (const TrackedJob* tracked : ended) {
    const Job& job = tracked->job;
    const auto key = key_of(job.id);
    if (!key) continue;
    const bool is_sampled =
        sampler.keeps({.key = *key,
                       .state = job.state,
                       .name = job.name,
                       .likeness = static_cast<size_t>(job.exit_code.value_or(kNotKnown))});
    if (!is_sampled && !is_needed_whole(*tracked)) {
      chosen[*key] = &job;
    }
  }
  return chosen;
}

void fold_ended_jobs(JobMemory& memory) {
  if (memory.jobs.size() < kMostWholeJobs + kFewestFoldedAtOnce) return;
  const std::map<JobKey, const Job*> chosen = jobs_to_fold(memory);
  if (chosen.size() < kFewestFoldedAtOnce) return;

  FoldedJobs folded;
  for (const auto& [key, job] : chosen) {
    folded.append(fold_job(*job, key), job->name);
    memory.jobs.erase(memory.jobs.find(job->id));
  }
  memory.folded_jobs.merge(folded);
}

// An array's tasks stay for as long as any is remembered whole, so that its counts do.
void forget_old_jobs(JobMemory& memory, sys_seconds now) {
  if (memory.folded_jobs.empty()) return;
  std::set<int64_t> arrays;
  for (const auto& [id, tracked] : memory.jobs) {
    if (tracked.job.is_array_task()) {
      arrays.insert(leading_number_of(id));
    }
  }
  const auto is_needed = [&](const FoldedJob& job, seconds reach) {
    return job.key.is_task() ? arrays.contains(job.key.number) : job.end >= now - reach;
  };
  const bool all_may_stay = std::ranges::all_of(memory.folded_jobs.jobs, [&](const FoldedJob& job) {
    return is_needed(job, 24h + kLongestOverstay);
  });
  if (all_may_stay) return;
  memory.folded_jobs =
      memory.folded_jobs.those_that([&](const FoldedJob& job) { return is_needed(job, 24h); });
}

}  // namespace

void tidy_memory(JobMemory& memory, sys_seconds now) {
  fold_ended_jobs(memory);
  forget_old_jobs(memory, now);
}

}  // namespace cs
