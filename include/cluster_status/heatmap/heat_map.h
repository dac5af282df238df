// A square for every GPU. docs/heatmap.md describes it.

#pragma once

#include <string>
#include <vector>

#include "cluster_status/heatmap/parameters.h"
#include "cluster_status/history/records.h"
#include "cluster_status/model/report.h"
#include "cluster_status/net/http.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/refresh/reading.h"

namespace cs::heatmap {

struct HeatMap {
  /// A page or a picture, as the options say.
  std::string text;
  /// What went wrong on the way, such as a source of utilisation that failed. They are in the text
  /// too.
  std::vector<std::string> notes;
};

/// The report has everyone's jobs. A `served` page links to the server's others.
HeatMap draw_heat_map(const refresh::Cluster& cluster, const Report& report,
                      const MapOptions& options, bool served);

/// The server's page.
net::HttpResponse serve_heat_map(const refresh::ChosenClusters& clusters,
                                 const net::Parameters& parameters);

/// From Prometheus, or else from the RRD files. Empty where the settings name neither, or it cannot
/// be read. Any trouble becomes a warning in the report.
history::UseAnswers ask_site_monitoring(const refresh::Cluster& cluster, Report& report,
                                        const std::vector<history::UseWindow>& windows);

}  // namespace cs::heatmap
