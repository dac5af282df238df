#pragma once

#include <cstdint>

#include "cluster_status/scheduler/compute_node.h"
#include "sample.h"

namespace cs::agent {

class GpuSampler {
 public:
  /// Adds the cards to a sample that has its jobs.
  void add_cards(NodeSample& sample, const scheduler::ComputeNode& node,
                 const scheduler::NodeLocation& location);

 private:
  /// Returns whether nvidia-smi may be asked for more.
  bool add_nvidia_cards(NodeSample& sample);

  // An nvidia-smi that is stuck in the driver cannot be killed, so they must not pile up.
  int64_t hangs_in_a_row_ = 0;
  int64_t passes_to_skip_ = 0;
};

}  // namespace cs::agent
