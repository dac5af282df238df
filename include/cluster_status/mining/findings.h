// What mining found, as text and as JSON. `jobs` is empty for a log that came from a file.

#pragma once

#include <string>
#include <vector>

#include "cluster_status/mining/analysis.h"
#include "cluster_status/mining/discovery.h"
#include "cluster_status/mining/event_log.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/unicode.h"

namespace cs::mining {

std::string analysis_text(const Analysis& analysis, const std::vector<LoggedJob>& jobs);
ordered_json analysis_json(const Analysis& analysis, const std::vector<LoggedJob>& jobs);

// The parts that the text and the page share.

std::string rounded_duration_text(double count_of_seconds);
/// "seq(a, xor(b, τ))".
std::string tree_text(const ProcessTree& tree, const Analysis& analysis);
/// Names and values, without a header.
TableRows summary_rows(const Analysis& analysis, const std::vector<LoggedJob>& jobs);
/// The most frequent, after a header.
TableRows edge_rows(const Analysis& analysis, size_t most);
/// The latest, after a header.
TableRows batch_rows(const Analysis& analysis, size_t most);
// How many those two have, and of how many.
std::string edges_shown_text(const Analysis& analysis, size_t most);
std::string batches_shown_text(const Analysis& analysis, size_t most);

}  // namespace cs::mining
