// The two modes that run until they are stopped.

#pragma once

#include "cluster_status/refresh/clusters.h"
#include "cluster_status/views/menu.h"

namespace cs::commands {

/// SwiftBar's frames, one at each change.
void follow_menu(const refresh::ClusterChoice& choice, views::Lens lens);

/// The terminal view, redrawn in place.
void watch_menu(const refresh::ClusterChoice& choice, views::Lens lens);

}  // namespace cs::commands
