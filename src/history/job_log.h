#pragma once

#include "cluster_status/history/store.h"
#include "database.h"

namespace cs::history {

/// Stores what has changed. `first` is whether nothing of this cluster's queue was seen before. Returns the new events'
/// count.
Int log_jobs(Database& database, Int cluster, const Sighting& sighting, bool first);
std::vector<LoggedJob> read_jobs(Database& database, View host, const JobFilter& filter);

}  // namespace cs::history
