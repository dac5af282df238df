// The two modes that run until they are stopped.

#pragma once

#include "cluster_status/refresh/clusters.h"

namespace cs::commands {

/// SwiftBar's frames, one at each change.
void follow_menu(const refresh::ClusterChoice& choice);

/// The terminal view, redrawn in place.
void watch_menu(const refresh::ClusterChoice& choice);

}  // namespace cs::commands
