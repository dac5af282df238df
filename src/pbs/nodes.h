// From vnodes to nodes.

#pragma once

#include <string_view>
#include <vector>

#include "cluster_status/model/snapshot.h"
#include "vnodes.h"

namespace cs::pbs {

/// Gives each vnode the name of its node, once its partitions are known. A host is one node, unless
/// its vnodes serve different queues: then it is "HOST/1", "HOST/2" and so on.
void name_nodes(std::vector<Vnode>& vnodes);

/// Adds the snapshot's nodes, and the name of the resource that tells their GPUs' type.
/// `type_setting` is GPU_TYPE_RESOURCE.
void add_nodes(const std::vector<Vnode>& vnodes, std::string_view type_setting, Snapshot& snapshot);

}  // namespace cs::pbs
