// nvidia-smi's CSV. "[N/A]" and its kin are unknown. A line that is no card, such as an error, is
// skipped.

#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/time.h"

namespace cs::gpu {

/// "index, name, memory.used, memory.total, utilization.gpu".
std::optional<Card> read_card(std::string_view row);

/// A row's utilisation is that of a fraction of a second. This puts in its place the driver's mean
/// of the last 14 s, from the output of "nvidia-smi -q -d UTILIZATION", where that has one. `cards`
/// are all that the same nvidia-smi listed, in order.
void use_mean_utilisation(std::string_view report, const std::vector<Card*>& cards);

// In these two, the lines of that report may follow a probe's rows, with the same first cell.

/// Such rows, each after a node's name.
void add_node_cards(std::string_view text, sys_seconds measured_at, Snapshot& snapshot);

/// Such rows, each after "JOB" or "JOB@NODE@IDS". IDS are the cards that the scheduler gave the
/// probe, joined by "+".
void add_job_cards(std::string_view text, sys_seconds measured_at, Snapshot& snapshot);

}  // namespace cs::gpu
