#pragma once

#include <map>
#include <set>
#include <string>

namespace cs::heatmap {

/// For each user, a few characters that are no other's, and that recall the name where they can.
std::map<std::string, std::string> tags_for(const std::set<std::string>& users);

}  // namespace cs::heatmap
