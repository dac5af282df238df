// What the text and the JSON of `jobs ID` have in common.

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "cluster_status/model/failed_tasks.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/job_rows.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/views/job_files.h"
#include "cluster_status/views/job_page.h"

namespace cs::views {

/// The job, or the array's tasks that were chosen, as one row.
JobRow row_of(const JobPage& page);

/// "A100 80G", or what the job asked for while it has no node. Empty where nothing tells.
std::string gpu_type_of(const Job& job, const Snapshot& snapshot);

/// Its runs before this one.
std::span<const Job> earlier_runs_of(const JobPage& page);

/// How many failed tasks had their output read.
int64_t count_read(const std::vector<TaskFailure>& failures);

/// What was changed in the line that reruns the failed work, and what to check.
std::vector<std::string> rerun_notes(const JobFiles& files);

}  // namespace cs::views
