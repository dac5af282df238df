#include "priority.h"

#include <algorithm>
#include <string_view>

#include "cluster_status/model/availability.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/node.h"
#include "cluster_status/model/policy.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "job_shape.h"

namespace cs {
namespace {

double fraction(int64_t part, int64_t whole) {
  if (whole <= 0) return 0;
  return std::min(1.0, static_cast<double>(part) / static_cast<double>(whole));
}

// What the job asks for, before the scheduler knows on which nodes.
Resources size_at_submission(const Snapshot& snapshot, const Partition& partition,
                             const Request& request) {
  const int64_t nodes = request.min_nodes.value_or(1);
  const int64_t tasks =
      request.tasks.value_or(capped_product(nodes, request.tasks_per_node.value_or(1)));
  const int64_t cpus = capped_product(tasks, request.cpus_per_task.value_or(1));
  const int64_t gpus =
      std::max({request.gpus.value_or(0), capped_product(nodes, request.gpus_per_node.value_or(0)),
                capped_product(tasks, request.gpus_per_task.value_or(0))});
  const auto mem_per_cpu =
      request.mem_per_cpu ? request.mem_per_cpu : defaults_for(snapshot, partition).mem_per_cpu;
  const int64_t memory = request.mem ? capped_product(nodes, *request.mem)
                                     : capped_product(cpus, mem_per_cpu.value_or(0));

  Resources size{{resource::kNode, nodes},
                 {resource::kCpu, cpus},
                 {resource::kMemory, memory},
                 {resource::kGpu, gpus}};
  if (!request.gpu_type.empty()) {
    size[typed_gpu_resource(request.gpu_type)] = gpus;
  }
  return size;
}

int64_t installed_on(const Node& node, std::string_view name) {
  if (name == resource::kNode) return 1;
  if (name == resource::kCpu) return node.cpu_usable;
  if (name == resource::kMemory) return node.mem_total;
  if (name == resource::kGpu) return node.gpu_total();
  for (const GpuGroup& group : node.gpu_groups) {
    if (name == typed_gpu_resource(group.type)) return group.total;
  }
  return 0;
}

double resources_term(const Snapshot& snapshot, const Partition& partition, const Resources& size) {
  const PriorityWeights& weights = snapshot.site.priority;
  const size_t index = snapshot.index_of(partition);
  double sum = 0;
  for (const auto& [name, weight] : weights.resources) {
    int64_t total = 0;
    for (const Node& node : snapshot.nodes) {
      if (contains(node.partitions, index)) {
        total += installed_on(node, name);
      }
    }
    const int64_t amount = amount_of(size, name).value_or(0);
    sum +=
        weight * (weights.scales_resources ? fraction(amount, total) : static_cast<double>(amount));
  }
  return sum;
}

double size_factor(const Snapshot& snapshot, const Resources& size, seconds time_limit) {
  const PriorityWeights& weights = snapshot.site.priority;
  int64_t all_cpus = 0;
  for (const Node& node : snapshot.nodes) {
    all_cpus += node.cpu_total;
  }
  const double by_nodes = fraction(size.at(resource::kNode), count_of(snapshot.nodes));
  const double by_cpus = fraction(size.at(resource::kCpu), all_cpus);

  double factor = (by_nodes + by_cpus) / 2;
  if (weights.divides_size_by_time) {
    factor =
        std::max(by_nodes, by_cpus) / static_cast<double>(std::max<int64_t>(1, time_limit / 1min));
  }
  return weights.favours_small_jobs ? 1 - factor : factor;
}

double qos_factor(const Snapshot& snapshot, const AccountChoice& choice) {
  const Qos* qos = find_by_name(snapshot.qos, choice.qos);
  if (qos == nullptr) return 0;
  if (!snapshot.site.priority.scales_qos) return static_cast<double>(qos->priority);
  return fraction(qos->priority,
                  std::ranges::max_element(snapshot.qos, {}, &Qos::priority)->priority);
}

double partition_factor(const Snapshot& snapshot, const Partition& partition) {
  if (!snapshot.site.priority.scales_partition) return static_cast<double>(partition.priority);
  return fraction(
      partition.priority,
      std::ranges::max_element(snapshot.partitions, {}, &Partition::priority)->priority);
}

}  // namespace

int64_t priority_of_new_job(const Snapshot& snapshot, const Partition& partition,
                            const AccountChoice& choice, const Request& request,
                            std::optional<seconds> time_limit) {
  constexpr double kHighestPriority = 4'294'967'295;
  const PriorityWeights& weights = snapshot.site.priority;
  const Resources size = size_at_submission(snapshot, partition, request);

  double priority = weights.qos * qos_factor(snapshot, choice) +
                    weights.partition * partition_factor(snapshot, partition) +
                    resources_term(snapshot, partition, size);
  if (choice.association != nullptr) {
    priority += weights.fair_share * choice.association->fair_share;
  }
  if (weights.size > 0) {
    priority += weights.size * size_factor(snapshot, size, time_limit.value_or(kEndlessJob));
  }
  return static_cast<int64_t>(
      std::clamp(priority - static_cast<double>(request.nice), 0.0, kHighestPriority));
}

}  // namespace cs
