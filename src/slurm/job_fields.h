// What squeue, sacct and scontrol say alike about a job.
#pragma once

#include "cluster_status/model/job.h"

namespace cs::slurm {

/// "7", "7_3", "7_[4-9%2]" or "7+1".
bool is_job_id(View text);
/// How many tasks such an id stands for.
Int task_count(View id);
std::optional<JobState> read_job_state(View text);
/// Sets the id, the state and what follows from them. False when either cannot be read.
bool identify(Job& job, View id, View state);
/// Call it after the start and the end are set.
void set_times(Job& job, View elapsed, View limit);
void set_reason(Job& job, View reason);
void set_dependency(Job& job, View dependency);
/// "3:0", or the raw wait status.
void set_exit(Job& job, View text);

}  // namespace cs::slurm
