// `fit` as a form on the summary page.

#pragma once

#include <string>
#include <vector>

#include "cluster_status/model/report.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/web/query.h"

namespace cs::server {

std::vector<std::string> fit_parameters();

/// The form, with the answer if the query asks anything. The reports give its lists.
std::string fit_panel_html(const refresh::ChosenClusters& clusters,
                           const std::vector<Report>& reports, web::Query& query);

}  // namespace cs::server
