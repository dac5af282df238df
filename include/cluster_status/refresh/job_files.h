#pragma once

#include <cstdint>

#include "cluster_status/model/job.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/views/jobs.h"

namespace cs::refresh {

/// Fetches the last lines of a job's output from the login node, and its GPU reports if it has
/// ended.
views::JobFiles fetch_job_files(const Cluster& cluster, const Job& job, int64_t line_count);

}  // namespace cs::refresh
