// When GPUs were free, from the history.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/history/records.h"
#include "cluster_status/net/http.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/text/time.h"

namespace cs::server {

struct AvailabilityQuery {
  /// Empty for all, and for the whole cluster.
  std::string partition;
  int64_t gpus = 1;
  /// Whether those have to be on one node.
  bool one_node = true;
  days reach{14};
};

inline constexpr size_t kHoursInAWeek = 168;

/// For each hour of the week, from Monday 00:00 in this machine's zone. It is empty for an hour
/// that was never watched.
using WeekShares = std::array<std::optional<double>, kHoursInAWeek>;

/// The share of the watched time in which the GPUs were free.
WeekShares free_by_hour(const std::vector<history::AvailabilitySpan>& spans,
                        const AvailabilityQuery& query);

net::HttpResponse serve_availability(const refresh::ChosenClusters& clusters,
                                     const net::Parameters& parameters);

}  // namespace cs::server
