#pragma once

#include <string_view>
#include <vector>

#include "cluster_status/model/snapshot.h"
#include "records.h"
#include "vnodes.h"

namespace cs::pbs {

/// Adds those in the output of `pbs_rstat -f` that have not ended. PBS counts what an active one
/// keeps as assigned, so that is taken off the vnodes, which have their nodes' names.
void add_reservations(std::string_view text, const std::vector<Record>& queues,
                      std::vector<Vnode>& vnodes, Snapshot& snapshot);

/// Once the nodes are there, it tells each its reservations.
void link_reservations(Snapshot& snapshot);

}  // namespace cs::pbs
