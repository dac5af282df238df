#pragma once

#include <string>

#include "cluster_status/model/job.h"

namespace cs::slurm {

/// The job's output file, with %j and its kin filled in. Empty when it is not known.
std::string job_output_path(const Job& job);

}  // namespace cs::slurm
