#include "cluster_status/model/job.h"

#include <array>

#include "cluster_status/text/format.h"
#include "cluster_status/text/lists.h"

namespace cs {
namespace {

constexpr std::array<View, 13> kStateNames{"PENDING",   "CONFIGURING", "RUNNING",   "SUSPENDED", "COMPLETING",
                                           "COMPLETED", "FAILED",      "CANCELLED", "TIMEOUT",   "OUT_OF_MEMORY",
                                           "PREEMPTED", "NODE_FAIL",   "ENDED"};

}  // namespace

View state_name(JobState state) { return kStateNames.at(static_cast<size_t>(state)); }

std::optional<JobState> state_named(View name) {
  for (size_t i = 0; i < kStateNames.size(); ++i) {
    if (kStateNames[i] == name) return static_cast<JobState>(i);
  }
  return std::nullopt;
}

bool never_starts(WaitCause cause) {
  return has(std::array{WaitCause::DeadDependency, WaitCause::TooLong, WaitCause::TooLarge, WaitCause::Invalid}, cause);
}

std::optional<Int> Job::amount(View resource) const {
  const auto found = resources.find(resource);
  return found == resources.end() ? std::nullopt : std::optional(found->second);
}

std::optional<double> gpu_hours(const Job& job) {
  const auto gpus = job.amount("gpu");
  if (!gpus || !job.elapsed_s) return std::nullopt;
  return static_cast<double>(*gpus) * static_cast<double>(*job.elapsed_s) / 3600;
}

Strings task_ids(const Job& job) {
  const size_t open = job.id.find('[');
  if (open == npos) return {job.id};
  Strings ids;
  for (const Int task : expand_range(before(View(job.id).substr(open + 1), ']'), 200'000))
    ids.push_back(fill("{}_{}", job.array_id(), task));
  return ids;
}

}  // namespace cs
