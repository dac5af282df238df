#include "limit_check.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "cluster_status/model/availability.h"
#include "cluster_status/model/queue.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "job_shape.h"

namespace cs {
namespace {

// Without weights, a job is billed by its CPUs.
int64_t billing_of(const Way& way, const Placement& placement) {
  constexpr double kMostBilling = 1e12;
  const auto& weights = way.partition.billing_weights;
  if (weights.empty()) return amount_of(placement.total, resource::kCpu).value_or(0);

  double sum = 0;
  double largest = 0;
  for (const auto& [name, weight] : weights) {
    const double cost = weight * static_cast<double>(amount_of(placement.total, name).value_or(0));
    const bool is_added = way.snapshot.site.billing == BillingRule::Sum ||
                          (way.snapshot.site.billing == BillingRule::LargestPlusGpus &&
                           name.starts_with(resource::kGpu));
    if (is_added) {
      sum += cost;
    } else {
      largest = std::max(largest, cost);
    }
  }
  return static_cast<int64_t>(std::clamp(sum + largest, 0.0, kMostBilling));
}

int64_t minutes_of(const Way& way) { return std::chrono::ceil<minutes>(way.duration()).count(); }

// A QOS may count its jobs' minutes at more or less than they are.
int64_t charged_minutes_of(const Way& way) {
  const Qos* qos = find_by_name(way.snapshot.qos, way.choice.qos);
  return std::llround(static_cast<double>(minutes_of(way)) *
                      (qos == nullptr ? 1 : qos->usage_factor));
}

bool is_under(const Limit& limit, const Snapshot& snapshot, const JobOrigin& origin) {
  using Kind = LimitHolder::Kind;
  const LimitHolder& holder = limit.holder;
  if (is_one_of(holder.kind, {Kind::UserInAccount, Kind::UserInQos, Kind::UserInPartition}) &&
      origin.user != snapshot.user) {
    return false;
  }
  if (!holder.account.empty() && origin.account != holder.account) return false;
  const auto is_the_holder = [&](size_t index) {
    return snapshot.partitions[index].name == holder.partition;
  };
  if (!holder.partition.empty()) return std::ranges::any_of(origin.partitions, is_the_holder);
  const auto has_the_qos = [&](size_t index) {
    return snapshot.partitions[index].qos == holder.qos;
  };
  return holder.qos.empty() || origin.qos == holder.qos ||
         std::ranges::any_of(origin.partitions, has_the_qos);
}

int64_t amount_held(const Limit& limit, const RunningJob& job) {
  if (limit.measure == Limit::Measure::RunningJobs) return 1;
  if (limit.resource == resource::kCpu) return job.cpus;
  if (limit.resource == resource::kMemory) return job.memory;
  if (limit.resource == resource::kGpu || limit.resource == typed_gpu_resource(job.gpu_type)) {
    return job.gpus;
  }
  return 0;
}

}  // namespace

int64_t amount_needed(const Limit& limit, const Way& way, const Placement& placement) {
  switch (limit.measure) {
    case Limit::Measure::WallMinutes:
      return minutes_of(way);
    case Limit::Measure::RunningJobs:
      return 1;
    case Limit::Measure::SubmittedJobs:
      return way.request.queued ? 0 : way.request.array_tasks.value_or(1);
    case Limit::Measure::Resource:
      break;
  }
  const Resources& amounts =
      limit.scope == Limit::Scope::PerNode ? placement.most_per_node : placement.total;
  const int64_t amount = limit.resource == resource::kBilling
                             ? billing_of(way, placement)
                             : amount_of(amounts, limit.resource).value_or(0);
  return limit.is_in_resource_minutes() ? capped_product(amount, charged_minutes_of(way)) : amount;
}

bool would_break(const Limit& limit, const Way& way, const Placement& placement,
                 OtherUse other_use) {
  const int64_t needed = amount_needed(limit, way, placement);
  if (limit.scope == Limit::Scope::MinPerJob) return needed < limit.cap;
  if (needed == 0) return false;

  const int64_t used = other_use == OtherUse::Present ? limit.used : 0;
  if (limit.scope != Limit::Scope::Budget) return used + needed > limit.cap;
  if (!way.snapshot.site.starts_only_within_budget) return used >= limit.cap;
  const int64_t promised = other_use == OtherUse::Present ? limit.promised : 0;
  return used + promised + needed > limit.cap;
}

std::optional<Refusal> broken_limit(const Way& way, const Placement& placement,
                                    OtherUse other_use) {
  for (const Limit* limit : way.limits) {
    if (would_break(*limit, way, placement, other_use)) {
      return Refusal{.kind = Refusal::Kind::OverLimit,
                     .amount = amount_needed(*limit, way, placement),
                     .limit = *limit};
    }
  }
  const auto most_memory = defaults_for(way.snapshot, way.partition).max_mem_per_node;
  if (most_memory && amount_of(placement.most_per_node, resource::kMemory) > most_memory) {
    return Refusal{.kind = Refusal::Kind::TooMuchMemory, .amount = *most_memory};
  }
  return std::nullopt;
}

const Limit* budget_that_runs_out(const Way& way, const Placement& placement) {
  for (const Limit* limit : way.limits) {
    if (limit->scope == Limit::Scope::Budget &&
        amount_needed(*limit, way, placement) > limit->left()) {
      return limit;
    }
  }
  return nullptr;
}

std::vector<size_t> jobs_that_relieve(const Limit& limit, const Snapshot& snapshot,
                                      int64_t needed) {
  if (!limit.is_shared() || limit.measure == Limit::Measure::SubmittedJobs) return {};
  const Queue& queue = snapshot.queue;
  std::vector<size_t> jobs;
  for (size_t i = 0; i < queue.running.size(); ++i) {
    const RunningJob& job = queue.running[i];
    if (job.end && amount_held(limit, job) > 0 &&
        is_under(limit, snapshot, queue.origins[job.origin])) {
      jobs.push_back(i);
    }
  }
  std::ranges::stable_sort(jobs, {}, [&](size_t index) { return queue.running[index].end; });

  int64_t excess = limit.used + needed - limit.cap;
  for (size_t i = 0; i < jobs.size(); ++i) {
    excess -= amount_held(limit, queue.running[jobs[i]]);
    if (excess > 0) continue;
    jobs.resize(i + 1);
    return jobs;
  }
  return {};
}

}  // namespace cs
