#pragma once

#include "cluster_status/model/card_identity.h"
#include "cluster_status/scheduler/compute_node.h"

namespace cs::slurm {

/// From this node's gres.conf and cgroup.conf. The order is unknown where they cannot be read.
CardRules read_card_rules(const scheduler::NodeLocation& location);

}  // namespace cs::slurm
