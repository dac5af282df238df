#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "cluster_status/scheduler/files.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/script.h"

namespace cs::scheduler {

/// One for each of the query's files, in order.
std::vector<FileText> read_file_texts(const Query& query, const Reply& reply);

/// Nothing for an answer that is about something else. Its text points into the answer.
std::optional<FileGrowth> read_growth(std::string_view name, const Answer& answer);

/// Adds the code for the query's files, and for those that it watches.
void add_file_commands(const Query& query, Script& script);

}  // namespace cs::scheduler
