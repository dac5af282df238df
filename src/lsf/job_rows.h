// The short list of everyone's jobs, with a row for each task.

#pragma once

#include <string_view>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/model/snapshot.h"

namespace cs::lsf {

/// The argument of bjobs's -o. The last two columns may be missing in a mock.
inline constexpr std::string_view kRowFields = "queue stat user jobid jobindex delimiter='|'";

bool lists_job_rows(std::string_view text);

/// Sets the partitions' counts. With `trusts_own_jobs`, the user's are those of the snapshot.
void count_job_rows(std::string_view text, bool trusts_own_jobs, Snapshot& snapshot);

/// With no more than those columns tell.
std::vector<Job> read_job_rows(std::string_view text);

}  // namespace cs::lsf
