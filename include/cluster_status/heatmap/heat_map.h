// A square for every GPU. docs/heatmap.md describes it.

#pragma once

#include <string>
#include <vector>

#include "cluster_status/heatmap/parameters.h"
#include "cluster_status/history/records.h"
#include "cluster_status/model/report.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/web/route.h"

namespace cs::heatmap {

struct HeatMap {
  /// A page or a picture, as the options say.
  std::string text;
  /// What went wrong on the way, such as a source of utilisation that failed. They are in the text
  /// too.
  std::vector<std::string> notes;
};

/// For a file. The report has everyone's jobs.
HeatMap draw_heat_map(const refresh::Cluster& cluster, const Report& report,
                      const MapOptions& options);

/// The server's page.
std::vector<web::Route> served_routes();

/// From Prometheus, or else from the RRD files. Empty where the settings name neither, or it cannot
/// be read. Any trouble becomes a warning in the report.
history::UseAnswers ask_site_monitoring(const refresh::Cluster& cluster, Report& report,
                                        const std::vector<history::UseWindow>& windows);

}  // namespace cs::heatmap
