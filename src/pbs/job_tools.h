#pragma once

#include "cluster_status/scheduler/job_tools.h"

namespace cs::pbs {

const scheduler::JobTools& pbs_job_tools();

}  // namespace cs::pbs
