#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/text/time.h"

namespace cs::lsf {

/// The argument of bjobs's -o, for a list that is read as JSON.
std::string job_fields(bool with_paths);

/// From such a list, which was made at `now`. An array's tasks that wait alike are one row.
std::vector<Job> read_jobs(std::string_view text, sys_seconds now, seconds utc_offset);

}  // namespace cs::lsf
