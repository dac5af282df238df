#pragma once

#include <string_view>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/text/time.h"

namespace cs::slurm {

/// Reads `scontrol -d show job`.
std::vector<Job> read_job_detail(std::string_view text, seconds utc_offset);

}  // namespace cs::slurm
