#pragma once

#include "cluster_status/model/snapshot.h"

namespace cs::slurm {

/// Sets all that follows from a state such as "MIXED+DRAIN" or "IDLE*".
void read_node_state(View state, Node& node);

/// The node's own words about its GPUs; `used` is empty without `scontrol -d`.
struct GresText {
  View installed, used, configured_tres, allocated_tres;
};
/// After `read_node_state`, and once the CPUs are known.
void read_node_gres(const GresText& text, Node& node);

}  // namespace cs::slurm
