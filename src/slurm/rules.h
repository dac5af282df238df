// Partitions and reservations. The nodes are read before these.

#pragma once

#include <string_view>

#include "cluster_status/model/snapshot.h"

namespace cs::slurm {

/// `scontrol -o show partition`.
void read_partitions(std::string_view text, Snapshot& snapshot);

/// Adds those that the same command has with -a and not without it.
void read_hidden_partitions(std::string_view all, std::string_view listed, Snapshot& snapshot);

/// `scontrol -o show reservation`.
void read_reservations(std::string_view text, Snapshot& snapshot);

}  // namespace cs::slurm
