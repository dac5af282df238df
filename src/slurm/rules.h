// Partitions, reservations and the site's configuration. The nodes are read before these.

#pragma once

#include <string_view>

#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"

namespace cs::slurm {

/// `scontrol -o show partition`.
void read_partitions(std::string_view text, Snapshot& snapshot);

/// `scontrol -o show reservation`.
void read_reservations(std::string_view text, Snapshot& snapshot);

/// `scontrol show config`.
Site read_site(std::string_view text);

}  // namespace cs::slurm
