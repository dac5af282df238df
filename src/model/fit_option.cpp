#include "fit_option.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "array_tasks.h"
#include "cluster_status/model/gpu_model.h"
#include "cluster_status/model/node.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "limit_check.h"
#include "preemption.h"

namespace cs {
namespace {

// Sites keep such partitions for short trials, and frown on real work there.
bool is_for_debugging(const Partition& partition) {
  if (partition.max_time && *partition.max_time <= 1h) return true;
  if (contains(to_lower(partition.name), "debug")) return true;
  return std::ranges::any_of(std::array{"dev", "devel", "test"}, [&](std::string_view word) {
    return has_name_part(partition.name, word);
  });
}

// The strongest comes first.
std::vector<GpuModel> models_it_may_get(const Way& way, const NodeList& nodes) {
  std::vector<GpuModel> models;
  if (!way.request.wants_gpus()) return models;
  for (const Node* node : nodes) {
    for (const GpuGroup& group : node->gpu_groups) {
      const GpuModel& model = way.snapshot.model_of(group);
      const bool is_wanted = way.request.gpu_type.empty() || group.type == way.request.gpu_type;
      if (is_wanted && group.idle() > 0 && !contains(models, model)) {
        models.push_back(model);
      }
    }
  }
  std::ranges::stable_sort(models, std::greater<>(), [](const GpuModel& model) {
    return std::pair(model.strength, model.least_vram);
  });
  return models;
}

void count_array_tasks(FitOption& option, PartitionSearch& search, const Way& way,
                       const Placement& first) {
  const PlacementTerms terms = search.terms_now(way);
  const int64_t all = tasks_that_start(way, search.nodes_open_to(way), terms, first);
  option.tasks_now = std::max<int64_t>(1, all);
  option.tasks_that_preempt =
      std::max<int64_t>(0, all - tasks_that_start(way, search.nodes(), terms, first));
}

// Lower is better, and each field outweighs those after it.
auto drawbacks_of(const FitOption& option) {
  const Request& request = option.request;
  // The scheduler chooses the card, so the weakest counts.
  const GpuModel weakest = option.models.empty() ? GpuModel() : option.models.back();
  const GpuModel strongest = option.models.empty() ? GpuModel() : option.models.front();
  return std::tuple(option.mig, option.preemptible, option.for_debugging,
                    option.cut_short_at.has_value() || option.short_budget.has_value(),
                    option.takes_whole_nodes, option.preempts > 0, !request.reservation.empty(),
                    option.needs_other_account, option.for_cpu_jobs, -option.tasks_now.value_or(0),
                    -weakest.strength, -weakest.least_vram,
                    !request.account.empty() || !request.qos.empty(), -strongest.strength,
                    option.nodes.size(), option.rivals > 0, -option.free_gpus);
}

}  // namespace

FitOption describe_option(const Way& way, const Placement& placement) {
  const Snapshot& snapshot = way.snapshot;
  FitOption option{
      .request = way.request,
      .nodes = placement.node_names(),
      .models = models_it_may_get(way, placement.usable),
      .gpus = amount_of(placement.total, resource::kGpu).value_or(0),
      .mig = placement.mig,
      .preemptible = std::ranges::any_of(
          placement.usable,
          [&](const Node* node) { return can_be_preempted(Submitter::of(way), *node); }),
      .for_debugging = is_for_debugging(way.partition),
      .for_cpu_jobs = way.request.wants_gpus() && has_name_part(way.partition.name, "cpu"),
      .needs_other_account = !way.choice.is_first,
      .takes_whole_nodes = way.partition.whole_nodes && !way.request.whole_nodes,
      .free_gpus = placement.free_gpus};
  if (!way.request.time) {
    option.default_time = way.time_limit;
  }
  if (!snapshot.queue.plans_known) {
    option.rivals = way.partition.competing.value_or(way.partition.pending);
  }
  if (way.reservation != nullptr && snapshot.now + way.duration() > way.reservation->end) {
    option.cut_short_at = way.reservation->end;
  }
  if (const Limit* budget = budget_that_runs_out(way, placement)) {
    option.short_budget = *budget;
  }
  return option;
}

std::optional<FitOption> option_now(PartitionSearch& search, const Request& request) {
  for (const Way& way : search.ways_for(request).list) {
    const Attempt attempt = search.try_now(way);
    if (!attempt.starts()) continue;

    FitOption option = describe_option(way, attempt.placement);
    if (attempt.evicts) {
      Evictions evictions = fewest_evictions(way, search.nodes(), attempt.placement);
      option.preempts = evictions.jobs;
      option.nodes = std::move(evictions.nodes);
    }
    if (request.array_tasks) {
      count_array_tasks(option, search, way, attempt.placement);
    }
    return option;
  }
  return std::nullopt;
}

bool is_better_option(const FitOption& a, const FitOption& b) {
  return drawbacks_of(a) < drawbacks_of(b);
}

bool is_last_resort(const FitOption& option) {
  return option.mig || option.preemptible || option.for_debugging;
}

}  // namespace cs
