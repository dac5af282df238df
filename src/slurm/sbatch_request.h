// From the flags that were given to the job that sbatch makes of them.

#pragma once

#include <vector>

#include "cluster_status/scheduler/submission.h"

namespace cs::slurm {

/// Of each flag, the one that counts.
std::vector<scheduler::GivenFlag> flags_in_force(const scheduler::Submission& submission);

/// As `scheduler::Scheduler::settle_request`.
void settle_sbatch_request(scheduler::Submission& submission);

}  // namespace cs::slurm
