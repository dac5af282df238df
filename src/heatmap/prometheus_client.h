#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/net/http.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/text/time.h"

namespace cs::heatmap {

struct Series {
  std::map<std::string, std::string, std::less<>> labels;
  double value = 0;

  /// Empty where it has none.
  std::string_view label(std::string_view name) const;
};

/// The way to the Prometheus of a cluster's settings. Failures throw `std::runtime_error`.
class PrometheusClient {
 public:
  explicit PrometheusClient(const refresh::Cluster& cluster);

  /// PromQL for this cluster's series of a metric. `matcher` may narrow them further.
  std::string series_of(std::string_view metric, std::string_view matcher = "") const;
  /// Series without a number are left out.
  std::vector<Series> query(const std::string& promql, sys_seconds time) const;

 private:
  net::HttpService service_;
  /// Tells it from other clusters' servers.
  std::string server_;
  std::vector<std::string> matchers_;
};

}  // namespace cs::heatmap
