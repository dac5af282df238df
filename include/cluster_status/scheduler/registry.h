#pragma once

#include "cluster_status/scheduler/scheduler.h"

namespace cs::scheduler {

/// The scheduler that clusters and compute nodes are taken to run. Its source file is the only one
/// that knows which schedulers there are.
const Scheduler& default_scheduler();

}  // namespace cs::scheduler
