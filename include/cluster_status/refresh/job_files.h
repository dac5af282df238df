// Fetching a job's files from the login node, when the user asks for them.

#pragma once

#include <cstdint>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/model/job_choice.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/views/job_files.h"

namespace cs::refresh {

/// Whether it runs or has run, also before a requeue.
bool has_run(const Job& job, const Snapshot& snapshot);

/// The job with its script's word on where it writes, if the scheduler no longer tells that.
Job with_output_known(const Cluster& cluster, Job job);

/// The last lines of each of its files. There are none before it has run.
std::vector<views::JobLog> fetch_logs(const Cluster& cluster, const Snapshot& snapshot,
                                      const Job& job, int64_t line_count);

/// The logs of the member that says most, its GPU reports, and what went wrong in all. It completes
/// the members.
views::JobFiles fetch_job_files(const Cluster& cluster, const Snapshot& snapshot, ChosenJob& chosen,
                                int64_t line_count);

/// How far from its end a file is read for so many lines.
int64_t bytes_for_lines(int64_t line_count);

}  // namespace cs::refresh
