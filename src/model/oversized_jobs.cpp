#include "cluster_status/model/oversized_jobs.h"

#include <algorithm>
#include <string_view>

#include "cluster_status/model/access.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/queue.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs {
namespace {

bool exceeds_a_cap_in(const Snapshot& snapshot, const Job& job, std::string_view partition_name) {
  const Partition* partition = find_by_name(snapshot.partitions, partition_name);
  if (partition == nullptr) return false;
  const Admission admission = admit(snapshot, *partition, job.account, job.qos);
  if (!admission.is_granted()) return false;
  return std::ranges::any_of(
      limits_for(snapshot, *partition, admission.choices.front()), [&](const Limit* limit) {
        // What a waiting job lists is the least that it will take.
        return limit->is_shared() && limit->measure == Limit::Measure::Resource &&
               limit->resource != resource::kBilling &&
               job.amount(limit->resource).value_or(0) > limit->cap;
      });
}

}  // namespace

void mark_oversized_jobs(Snapshot& snapshot) {
  for (Job& job : snapshot.jobs) {
    if (job.state != JobState::Pending || job.partition.empty() ||
        standing_of(job.cause, /*has_plan=*/false) == Standing::Ineligible) {
      continue;
    }
    const auto exceeds_a_cap = [&](std::string_view name) {
      return exceeds_a_cap_in(snapshot, job, name);
    };
    if (std::ranges::all_of(split(job.partition, ','), exceeds_a_cap)) {
      job.cause = WaitCause::TooLarge;
    }
  }
}

}  // namespace cs
