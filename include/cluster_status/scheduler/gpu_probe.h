#pragma once

#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/script.h"

namespace cs::scheduler {

/// Adds the shell function probe_nodes, and the variables that say what to ask nvidia-smi.
void define_gpu_probe(const Query& query, Script& script);

}  // namespace cs::scheduler
