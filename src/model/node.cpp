#include "cluster_status/model/node.h"

namespace cs {

bool Node::has_mig_slices() const { return std::ranges::any_of(gpu_groups, &GpuGroup::mig); }

bool Node::has_whole_cards() const { return !std::ranges::all_of(gpu_groups, &GpuGroup::mig); }

int64_t Node::gpu_total() const {
  int64_t total = 0;
  for (const GpuGroup& group : gpu_groups) {
    total += group.total;
  }
  return total;
}

int64_t Node::gpu_used() const {
  int64_t used = 0;
  for (const GpuGroup& group : gpu_groups) {
    used += group.used;
  }
  return used;
}

int64_t Node::gpus_withheld(BlockCause cause) const {
  int64_t gpus = 0;
  for (const Withheld& part : withheld) {
    gpus += part.cause == cause ? part.gpus : 0;
  }
  return gpus;
}

int64_t Node::mem_used() const {
  const int64_t used = mem_free ? mem_total - *mem_free : mem_allocated;
  return std::clamp<int64_t>(used, 0, mem_total);
}

}  // namespace cs
