#pragma once

#include "cluster_status/scheduler/job_tools.h"

namespace cs::lsf {

const scheduler::JobTools& lsf_job_tools();

}  // namespace cs::lsf
