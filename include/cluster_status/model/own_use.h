#pragma once

#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/model/snapshot.h"

namespace cs {

/// Limits are read rarely, and the user's jobs often. This takes the share that `jobs_then` had out
/// of each limit's use, and puts in the share of the snapshot's own jobs.
void update_own_use(Snapshot& snapshot, const std::vector<Job>& jobs_then);

}  // namespace cs
