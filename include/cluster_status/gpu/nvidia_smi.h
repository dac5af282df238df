// nvidia-smi's CSV. "[N/A]" and its kin are unknown. A line that is no card, such as an error, is
// skipped.

#pragma once

#include <optional>
#include <string_view>

#include "cluster_status/model/job.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/time.h"

namespace cs::gpu {

/// "index, name, memory.used, memory.total, utilization.gpu".
std::optional<Card> read_card(std::string_view row);

/// Such rows, each after a node's name.
void add_node_cards(std::string_view text, sys_seconds measured_at, Snapshot& snapshot);

/// Such rows, each after "JOB" or "JOB@NODE@IDS". IDS are the cards that the scheduler gave the
/// probe, joined by "+".
void add_job_cards(std::string_view text, sys_seconds measured_at, Snapshot& snapshot);

}  // namespace cs::gpu
