// Making one list of the user's jobs from the queue, the accounting and our own memory, each of
// which may be older than the others.

#pragma once

#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/model/snapshot.h"

namespace cs {

/// Adds the ended jobs among the accounting's rows, and the earlier runs of those that were
/// requeued. A job's rows come in the order of its runs.
void merge_accounted_jobs(std::vector<Job> rows, Snapshot& snapshot);

/// Gives a job what only another sighting of it tells: where its output goes, and how it was
/// submitted.
void complete_job_from(const Job& sighting, Job& job);

/// Sources name an array's tasks in different groups, such as "7_0" and "7_[0-49]". This leaves
/// each task in the one row that knows most about it.
void count_each_task_once(std::vector<Job>& jobs);
/// The same where some are folded.
void count_each_task_once(std::vector<Job>& jobs, FoldedJobs& folded);

/// Corrects the causes of waits that the scheduler tells for each job alone, and updates only now
/// and then.
void refine_wait_causes(std::vector<Job>& jobs);

}  // namespace cs
