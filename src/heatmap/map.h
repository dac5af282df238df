#pragma once

#include <map>
#include <string>
#include <vector>

#include "cluster_status/config/settings.h"
#include "cluster_status/heatmap/parameters.h"
#include "cluster_status/model/report.h"
#include "cluster_status/refresh/clusters.h"
#include "legend.h"
#include "squares.h"

namespace cs::heatmap {

/// All that one cluster's map is drawn from. What it refers to must outlive it.
struct Map {
  const Settings& settings;
  const Report& report;
  const MapOptions& options;
  ColourScale colours;
  /// With a search, only those on which it finds something.
  std::vector<MapNode> nodes;
  /// What went wrong with the sources of utilisation and with the icons.
  std::vector<std::string> notes;
  /// By user, a few letters that no other holder has.
  std::map<std::string, std::string> tags;
  /// By user, as data: addresses.
  std::map<std::string, std::string> icons;
  /// It ends each id, where a page has the maps of several clusters.
  std::string id_suffix;
};

/// The report has everyone's jobs.
Map make_map(const refresh::Cluster& cluster, const Report& report, const MapOptions& options);

// For a file, which has no frame to tell of its data.
std::string title_of(const Map& map);
std::vector<std::string> all_notes_of(const Map& map);

}  // namespace cs::heatmap
