#pragma once

#include <algorithm>
#include <vector>

#include "cluster_status/model/fit.h"
#include "cluster_status/model/report.h"

namespace cs {

/// What one cluster says to a request. The fit is empty where the report has a failure.
struct ClusterFit {
  Report report;
  Fit fit;
};

inline bool fits_anywhere(const std::vector<ClusterFit>& answers) {
  return std::ranges::any_of(answers,
                             [](const ClusterFit& answer) { return !answer.fit.options.empty(); });
}

inline bool any_is_readable(const std::vector<ClusterFit>& answers) {
  return std::ranges::any_of(answers,
                             [](const ClusterFit& answer) { return !answer.report.failure; });
}

}  // namespace cs
