// The mined model for other programs.

#pragma once

#include <string>

#include "cluster_status/mining/analysis.h"

namespace cs::mining {

std::string net_pnml(const Analysis& analysis);
std::string net_dot(const Analysis& analysis);
/// The strongest edges of the directly-follows graph.
std::string follows_dot(const Analysis& analysis);

/// As SVG, through Graphviz. Throws when that fails.
std::string draw_dot(const std::string& dot);

}  // namespace cs::mining
