// What stands around every served page: the ways to the others, and how far its data can be
// trusted.

#pragma once

#include <string>
#include <vector>

#include "cluster_status/html/page.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/web/query.h"
#include "cluster_status/web/route.h"

namespace cs::server {

/// As the value of the cluster's parameter. A cluster of that name wins.
inline constexpr const char* kAllClusters = "all";

/// Where the viewer is.
struct Place {
  const std::vector<web::Route>& routes;
  const web::Route& route;
  const refresh::ChosenClusters& clusters;
  const web::Query& query;
  /// The server shows several clusters.
  bool has_choice = false;
};

html::Frame frame_for(const web::View& view, const Place& place);

}  // namespace cs::server
