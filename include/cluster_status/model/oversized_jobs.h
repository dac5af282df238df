#pragma once

#include "cluster_status/model/snapshot.h"

namespace cs {

/// The scheduler accepts a job that is larger than a cap which its user's or its group's jobs
/// share, and lets it wait like any job at that cap. This marks the user's own as too large.
void mark_oversized_jobs(Snapshot& snapshot);

}  // namespace cs
