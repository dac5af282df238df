// The JSON that cards read. docs/json.md lists its fields.
#pragma once

#include "cluster_status/text/json.h"
#include "cluster_status/views/words.h"

namespace cs::views {

/// The first cluster at the top level, and all of them under `clusters`.
Json overview_json(const Overview& overview);

Json running_json(const Job& job, const Words& words);
Json waiting_json(const JobRow& row, const Snapshot& snapshot, const Words& words);
Json ended_json(const JobRow& row, const Snapshot& snapshot, const Words& words);
/// Sets `my_jobs`, `my_waiting_jobs` and `my_ended_jobs`.
void add_jobs(Json& json, const Report& report, const Words& words);

/// The cards' numbers as shown: their own, unless two nodes would give the same.
std::vector<Int> card_numbers(const std::vector<Card>& cards);

}  // namespace cs::views
