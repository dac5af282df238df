#pragma once

#include <string_view>

#include "cluster_status/model/node.h"

namespace cs::slurm {

/// Sets all that follows from a state such as "MIXED+DRAIN" or "IDLE*".
void read_node_state(std::string_view state, Node& node);

}  // namespace cs::slurm
