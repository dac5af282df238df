#pragma once

#include <cstdint>

#include "cluster_status/model/job_trace.h"
#include "cluster_status/text/time.h"
#include "database.h"

namespace cs::history {

/// The GPU jobs that are open or ended after `since`.
JobTrace read_job_trace(Database& database, int64_t cluster, sys_seconds since, TraceExtent extent);

}  // namespace cs::history
