#pragma once

#include "cluster_status/scheduler/job_tools.h"

namespace cs::slurm {

const scheduler::JobTools& slurm_job_tools();

}
