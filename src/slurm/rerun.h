// Submitting failed work again. `scheduler::JobTools` has the contracts.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/failed_tasks.h"
#include "cluster_status/model/job.h"
#include "cluster_status/scheduler/job_tools.h"
#include "cluster_status/scheduler/submission.h"

namespace cs::slurm {

std::string job_script_path(const Job& job);

/// The flags on a script's #SBATCH lines, up to the first that sbatch would refuse.
std::vector<scheduler::GivenFlag> directives_of(std::string_view script);

scheduler::Rerun sbatch_rerun(const Job& job, const std::vector<int64_t>& tasks,
                              const LargerRequest& larger, std::string_view script);

}  // namespace cs::slurm
