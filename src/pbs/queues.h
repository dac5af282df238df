#pragma once

#include <string_view>
#include <vector>

#include "cluster_status/model/snapshot.h"
#include "records.h"
#include "vnodes.h"

namespace cs::pbs {

/// Makes a partition of each queue that runs jobs, and tells each vnode which of those reach it.
void add_partitions(const std::vector<Record>& queues, const Record& server,
                    std::vector<Vnode>& vnodes, Snapshot& snapshot);

}  // namespace cs::pbs
