#include "cluster_status/model/unread_errors.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <string_view>

namespace cs {
namespace {

constexpr size_t kMostJobsAtOnce = 20;
constexpr int64_t kMostTasksOfAnArray = 4;
constexpr size_t kLatestFailures = 100;

}  // namespace

std::vector<Job> jobs_to_explain(const JobMemory& memory, bool with_withheld) {
  const auto has_failed_in_sight = [&](const Job& job) {
    return went_wrong(job.state) && !job.nodes.empty() &&
           (with_withheld || !job.output.is_withheld);
  };
  // By array, how many of its tasks are read or about to be.
  std::map<std::string_view, int64_t> sampled;
  std::vector<const Job*> failed;
  for (const auto& [id, tracked] : memory.jobs) {
    const Job& job = tracked.job;
    if (!has_failed_in_sight(job) || job.output.is_terminal) continue;
    if (!job.is_array_task()) {
      failed.push_back(&job);
    } else if (job.error_line) {
      ++sampled[job.array_id()];
    }
  }
  for (const auto& [id, tracked] : memory.jobs) {
    const Job& job = tracked.job;
    const bool is_unread_task = job.is_array_task() && has_failed_in_sight(job) && !job.error_line;
    if (is_unread_task && ++sampled[job.array_id()] <= kMostTasksOfAnArray) {
      failed.push_back(&job);
    }
  }
  std::ranges::stable_sort(failed, std::greater(), &Job::end);
  failed.resize(std::min(failed.size(), kLatestFailures));

  std::vector<Job> jobs;
  for (const Job* job : failed) {
    if (!job->error_line && jobs.size() < kMostJobsAtOnce) {
      jobs.push_back(*job);
    }
  }
  return jobs;
}

}  // namespace cs
