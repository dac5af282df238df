#pragma once

#include <cstdint>

#include "cluster_status/history/observation.h"
#include "database.h"

namespace cs::history {

/// Stores what has changed, and returns how many events are new. `is_first` is whether this source
/// was never seen before on this cluster.
int64_t record_sighting(Database& database, int64_t cluster, const Sighting& sighting,
                        bool is_first);

}  // namespace cs::history
