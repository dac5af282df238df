// What sacct printed, as people save it. scheduler/registry.h describes these.

#pragma once

#include <string_view>

#include "cluster_status/model/job_trace.h"
#include "cluster_status/scheduler/saved_log.h"

namespace cs::slurm {

bool looks_like_sacct(std::string_view text);
void read_sacct_waits(const scheduler::SavedLog& log, JobTrace& trace);
scheduler::SavedLogGaps read_sacct_jobs(const scheduler::SavedLog& log,
                                        const scheduler::SavedJobReceiver& receive);

}  // namespace cs::slurm
