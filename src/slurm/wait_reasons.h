#pragma once

#include <string_view>

#include "cluster_status/model/job.h"

namespace cs::slurm {

/// What squeue's reason means for a job in that state.
WaitCause wait_cause_of(JobState state, std::string_view reason);

}  // namespace cs::slurm
