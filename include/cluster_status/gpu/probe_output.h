// What the probes print: the lines of list_cards.sh, each after a first cell that names its probe.
// A mock may have only the rows of measured cards.

#pragma once

#include <string_view>

#include "cluster_status/model/card_identity.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/time.h"

namespace cs::gpu {

/// The first cell is a node's name.
void add_node_cards(std::string_view text, sys_seconds measured_at, CardOrder order,
                    Snapshot& snapshot);

/// The first cell is "JOB" or "JOB@NODE@IDS". IDS are the cards that the scheduler gave the probe,
/// joined by "+".
void add_job_cards(std::string_view text, sys_seconds measured_at, CardOrder order,
                   Snapshot& snapshot);

}  // namespace cs::gpu
