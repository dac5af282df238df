#pragma once

#include <string>
#include <string_view>

#include "cluster_status/model/job.h"

namespace cs::slurm {

/// The file that a pattern of --output or --error means for this job, with %j and its kin filled
/// in. An empty pattern is the default.
std::string output_path(std::string_view pattern, const Job& job);

}  // namespace cs::slurm
