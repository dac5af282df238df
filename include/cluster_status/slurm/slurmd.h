#pragma once

#include "cluster_status/scheduler/compute_node.h"

namespace cs::slurm {

/// A node that slurmd runs.
const scheduler::ComputeNode& slurm_compute_node();

}  // namespace cs::slurm
