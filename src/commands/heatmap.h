// The heat map, for its command and for the server.
#pragma once

#include "cluster_status/views/heat_map.h"
#include "clusters.h"

namespace cs::commands {

views::HeatOptions heat_defaults(const Settings& settings);
/// A source of utilisation that fails becomes one of `style.notes`.
std::string draw_heat_map(const Settings& settings, const Report& report, const views::HeatOptions& options,
                          views::HeatStyle& style);

}  // namespace cs::commands
