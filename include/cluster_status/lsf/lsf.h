#pragma once

#include "cluster_status/scheduler/scheduler.h"

namespace cs::lsf {

/// IBM Spectrum LSF 10.1, as its manuals and published samples describe it.
const scheduler::Scheduler& lsf_scheduler();

}  // namespace cs::lsf
