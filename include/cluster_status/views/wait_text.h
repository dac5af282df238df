// Words for a place in line, and for what the history says of a wait.

#pragma once

#include <optional>
#include <string>

#include "cluster_status/model/job.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/wait_estimate.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/translator.h"

namespace cs::views {

/// "3rd in line for H100 80G".
std::string place_in_line_text(const Translator& tr, const PlaceInLine& place);

/// "jobs like this started within 40m, 9 times in 10", or why that cannot be said.
std::string forecast_text(const Translator& tr, const WaitForecast& forecast);
/// The same for a job that has waited some of that already. Empty where it has no forecast.
std::string usual_wait_text(const Translator& tr, const Job& job, const Snapshot& snapshot);
/// Null where there is no bound.
ordered_json forecast_json(const std::optional<WaitForecast>& forecast);

/// A bound stays one, so it is rounded up: "5m", "40m", "3h" or "2d 6h".
std::string bound_text(seconds bound);

}  // namespace cs::views
