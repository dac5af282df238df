// nvidia-smi's CSV. "[N/A]" and its kin are unknown; a line that is no card, such as an error, is skipped.
#pragma once

#include "cluster_status/model/snapshot.h"

namespace cs::telemetry {

/// "index, name, memory.used, memory.total, utilization.gpu".
std::optional<Card> read_card(View row);
/// Such rows, each after a node's name.
void add_node_cards(View text, Int measured_at, Snapshot& snapshot);
/// Such rows, each after "JOB" or "JOB@NODE@IDS", where IDS are the cards that Slurm gave the step, joined by "+".
void add_job_cards(View text, Int measured_at, Snapshot& snapshot);

}  // namespace cs::telemetry
