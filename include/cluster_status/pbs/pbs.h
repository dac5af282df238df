#pragma once

#include "cluster_status/scheduler/scheduler.h"

namespace cs::pbs {

/// PBS Professional and OpenPBS.
const scheduler::Scheduler& pbs_scheduler();

}  // namespace cs::pbs
