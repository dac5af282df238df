// From sbatch's command line, a job script and the environment to the flags that they give.
// `scheduler::Scheduler` has the contracts.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/scheduler/submission.h"

namespace cs::slurm {

std::vector<std::string> read_sbatch_flags(const std::vector<std::string>& words,
                                           scheduler::Submission& submission);
void read_sbatch_script(std::string_view script, std::string_view name,
                        scheduler::Submission& submission);
void read_sbatch_environment(std::string_view variables, scheduler::Submission& submission);

}  // namespace cs::slurm
