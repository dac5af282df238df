#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/refresh/clusters.h"

namespace cs::commands {

/// The card and the menu have no terminal of their own. This runs one of our commands on the first
/// of the clusters in a new window of macOS's Terminal. `name` is that of the script that it leaves
/// in the cache for that.
void run_in_new_window(const refresh::ChosenClusters& clusters, std::string_view name,
                       const std::vector<std::string>& arguments);

}  // namespace cs::commands
