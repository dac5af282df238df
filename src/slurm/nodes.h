#pragma once

#include <string_view>

#include "cluster_status/model/snapshot.h"

namespace cs::slurm {

/// Reads `scontrol show node`, with or without -o and -d. Adds the nodes, and their partitions by
/// name.
void read_nodes(std::string_view text, Snapshot& snapshot);

}  // namespace cs::slurm
