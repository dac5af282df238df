// What `waits` prints.

#pragma once

#include <string>
#include <vector>

#include "cluster_status/model/wait_estimate.h"
#include "cluster_status/model/wait_forecast.h"
#include "cluster_status/text/json.h"

namespace cs::views {

struct WaitsPage {
  /// The cluster's name, or the file's.
  std::string source;
  WaitReview review;
  bool has_only_own_jobs = false;
  /// Its times are the cluster's own clock readings, and not moments.
  bool is_from_file = false;
};

std::string waits_text(const WaitsPage& page);
ordered_json waits_json(const WaitsPage& page);

/// One row for each id, blank where no time would be shown.
std::string forecasts_csv(const std::vector<std::string>& ids,
                          const std::vector<WaitForecast>& forecasts);

}  // namespace cs::views
