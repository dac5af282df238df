#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/text/time.h"

namespace cs::pbs {

/// What a list of jobs is read against.
struct JobContext {
  /// When the list was made.
  sys_seconds now;
  seconds utc_offset = 0s;
  std::string_view gpu_type_resource;
};

/// From the output of `qstat -f`. An array's waiting tasks are one row. Where a job is listed
/// twice, the later record counts.
std::vector<Job> read_jobs(std::string_view text, const JobContext& context);

/// The most GPUs that one chunk of each waiting job asks for, by the id of the job or its array.
std::map<std::string_view, int64_t> largest_chunks(std::string_view text);

}  // namespace cs::pbs
