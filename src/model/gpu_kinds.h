// The cards by model, and what the queue has in store for them.

#pragma once

#include <vector>

#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/summary.h"

namespace cs {

/// The summary has its partitions and its nodes.
std::vector<GpuKind> count_gpu_kinds(const Snapshot& snapshot, const Summary& summary);

/// Sets `waiting` and `next_free` of each kind and each type, at the top and in each partition.
void add_outlook_by_type(const Snapshot& snapshot, Summary& summary);

}  // namespace cs
