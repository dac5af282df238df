#pragma once

#include "cluster_status/scheduler/scheduler.h"

namespace cs::slurm {

/// Slurm, from 17.11 to 26.05.
const scheduler::Scheduler& slurm_scheduler();

}  // namespace cs::slurm
