// The server's pages about the cluster now, and about its past availability.
#pragma once

#include <array>

#include "cluster_status/model/records.h"
#include "cluster_status/model/report.h"

namespace cs::views {

std::string summary_page(const Overview& overview);

struct AvailabilityQuery {
  /// Empty for the whole cluster.
  std::string partition;
  Int gpus = 1, days = 14;
  /// Whether the GPUs have to be on one node.
  bool one_node = true;
};

/// For each hour of the week from Monday 00:00 here, the share of the watched time in which the GPUs were free.
/// Empty for an hour that was never watched.
std::array<std::optional<double>, 168> free_by_hour(const std::vector<AvailabilitySpan>& spans,
                                                    const AvailabilityQuery& query);

std::string availability_page(const std::map<std::string, std::vector<AvailabilitySpan>>& partitions,
                              const AvailabilityQuery& query, Int now, const Strings& notes, View cluster);

}  // namespace cs::views
