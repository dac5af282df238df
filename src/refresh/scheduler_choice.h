// Which scheduler a cluster runs: as the settings say, as a mock's files tell, or as the login node
// was found to have.

#pragma once

#include "cache.h"
#include "cluster_status/config/settings.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/scheduler/scheduler.h"

namespace cs::refresh {

/// As far as can be told without the cache.
const scheduler::Scheduler& scheduler_by_settings(const Settings& settings);

/// Null where none was found yet, or the settings leave nothing to find.
const scheduler::Scheduler* remembered_scheduler(const Settings& settings, const Cache& cache);

/// Makes the remembered one the cluster's, and says whether that is a change.
bool adopt_remembered_scheduler(const Cluster& cluster, const Cache& cache);

/// Whether the cluster's is more than a first try.
bool is_scheduler_known(const Cluster& cluster);

}  // namespace cs::refresh
