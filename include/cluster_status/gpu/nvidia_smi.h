// nvidia-smi's CSV. "[N/A]" and its kin are unknown. A line that is no card, such as an error, is
// skipped.

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/card_identity.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/node.h"

namespace cs::gpu {

/// "index, name, memory.used, memory.total, utilization.gpu".
std::optional<Card> read_card(std::string_view row);

/// A row's utilisation is that of a fraction of a second. This puts in its place the driver's mean
/// of the last 14 s, from the output of "nvidia-smi -q -d UTILIZATION", where that has one. `cards`
/// are all that the same nvidia-smi listed, in order.
void use_mean_utilisation(std::string_view report, const std::vector<Card*>& cards);

/// The address of each card in that output, as `bus_address` gives it.
std::vector<std::string> buses_in_report(std::string_view report);

/// Gives a node's cards the scheduler's numbers, where nothing but nvidia-smi's are known.
void number_by_index(std::vector<Card>& cards, CardOrder order, const Node* node);

}  // namespace cs::gpu
