#include "job_shape.h"

#include <algorithm>

#include "cluster_status/text/numbers.h"

namespace cs {

int64_t capped_product(int64_t a, int64_t b) {
  constexpr int64_t kCap = int64_t{1} << 50;
  if (a != 0 && b > kCap / a) return kCap;
  return a * b;
}

JobShape::JobShape(const Snapshot& snapshot, const Partition& partition, const Request& request)
    : site_(snapshot.site),
      whole_nodes_(request.whole_nodes || partition.whole_nodes || site_.whole_nodes),
      one_task_per_core_(request.tasks_per_core ? request.tasks_per_core == 1
                                                : site_.one_task_per_core),
      one_thread_per_core_(request.one_thread_per_core),
      tasks_share_cpus_(request.tasks_share_cpus),
      least_cpus_(request.min_cpus_per_node.value_or(0)),
      tasks_per_gpu_(request.tasks_per_gpu),
      cpus_per_gpu_(request.cpus_per_gpu),
      mem_(request.mem),
      mem_per_cpu_(request.mem_per_cpu),
      mem_per_gpu_(request.mem_per_gpu),
      mem_per_task_(request.mem_per_task) {
  const JobDefaults defaults = defaults_for(snapshot, partition);
  cpus_per_task_ = request.cpus_per_task.value_or(defaults.cpus_per_task);
  max_mem_per_cpu_ = defaults.max_mem_per_cpu;
  if (request.wants_gpus() && !request.cpus_per_gpu && !request.cpus_per_task) {
    cpus_per_gpu_ = defaults.cpus_per_gpu;
  }
  if (!mem_ && !mem_per_cpu_ && !mem_per_gpu_ && !mem_per_task_) {
    use_default_memory(defaults, request.wants_gpus());
  }

  // The scheduler keeps to its most memory for a CPU by giving the job more CPUs.
  if (mem_per_cpu_ && max_mem_per_cpu_ && *mem_per_cpu_ > *max_mem_per_cpu_) {
    const int64_t factor = divide_rounding_up(*mem_per_cpu_, *max_mem_per_cpu_);
    cpus_per_task_ = capped_product(cpus_per_task_, factor);
    mem_per_cpu_ = divide_rounding_up(*mem_per_cpu_, factor);
  }
}

void JobShape::use_default_memory(const JobDefaults& defaults, bool wants_gpus) {
  if (defaults.mem_per_task) {
    mem_per_task_ = defaults.mem_per_task;
  } else if (wants_gpus && defaults.mem_per_gpu) {
    mem_per_gpu_ = defaults.mem_per_gpu;
  } else if (defaults.mem_per_cpu) {
    mem_per_cpu_ = defaults.mem_per_cpu;
  } else if (defaults.mem_per_node) {
    mem_ = defaults.mem_per_node;
  } else if (site_.described) {
    mem_ = kWholeNode;
  } else {
    // The default is unknown, so any free memory will do.
    mem_ = 1;
  }
}

int64_t JobShape::gpus_on(const NodeShare& share) const {
  return is_charged_whole_nodes() ? share.node->gpu_total() : share.gpus;
}

int64_t JobShape::cpus_on(const NodeShare& share) const {
  const int64_t threads = share.node->threads_per_core;
  const int64_t tasks = tasks_per_gpu_ ? capped_product(share.gpus, *tasks_per_gpu_) : share.tasks;
  const bool rounds_each_task = one_task_per_core_ && !one_thread_per_core_;
  const int64_t per_task =
      rounds_each_task ? divide_rounding_up(cpus_per_task_, threads) * threads : cpus_per_task_;
  const int64_t for_gpus = capped_product(share.gpus, cpus_per_gpu_.value_or(0));
  int64_t cpus =
      std::max({capped_product(tasks_share_cpus_ ? 1 : tasks, per_task), for_gpus, least_cpus_});
  if (one_thread_per_core_) {
    cpus = capped_product(cpus, threads);
  }
  if (mem_ && max_mem_per_cpu_) {
    cpus = std::max(cpus, divide_rounding_up(*mem_, *max_mem_per_cpu_));
  }
  if (is_charged_whole_nodes()) return std::max(cpus, share.node->cpu_usable);

  const int64_t unit = site_.whole_cores ? threads : 1;
  return divide_rounding_up(cpus, unit) * unit;
}

int64_t JobShape::memory_on(const NodeShare& share) const {
  if (mem_per_task_) return capped_product(*mem_per_task_, share.tasks);
  if (mem_per_gpu_) return capped_product(*mem_per_gpu_, gpus_on(share));
  if (mem_per_cpu_) {
    const int64_t threads = one_thread_per_core_ ? share.node->threads_per_core : 1;
    return capped_product(*mem_per_cpu_, cpus_on(share) / threads);
  }
  if (mem_ == kWholeNode) return share.room.full_memory;
  return mem_.value_or(0);
}

std::optional<NodeObstacle> JobShape::shortage_on(const NodeShare& share) const {
  if (share.gpus > share.idle_gpus) return NodeObstacle::TooFewGpus;
  if (cpus_on(share) > share.room.cpus) return NodeObstacle::TooFewCpus;
  if (!site_.tells_memory) return std::nullopt;
  const int64_t memory = site_.counts_memory ? share.room.memory : share.room.full_memory;
  if (memory_on(share) > memory) return NodeObstacle::TooLittleMemory;
  return std::nullopt;
}

}  // namespace cs
