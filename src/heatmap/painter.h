#pragma once

#include <map>
#include <string>
#include <vector>

#include "cluster_status/config/settings.h"
#include "cluster_status/heatmap/parameters.h"
#include "cluster_status/model/terms.h"
#include "legend.h"
#include "squares.h"

namespace cs::heatmap {

/// What the picture needs beside the squares and the parameters.
struct MapStyle {
  const Settings& settings;
  const SchedulerTerms& terms;
  ColourScale colours;
  std::string title;
  std::vector<std::string> notes;
  /// By user, as data: addresses.
  std::map<std::string, std::string> icons;
};

/// For `Format::Svg`, it has the title and the notes in it.
std::string paint_map(const std::vector<MapNode>& nodes, const MapOptions& options,
                      const MapStyle& style);

}  // namespace cs::heatmap
