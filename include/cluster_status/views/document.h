#pragma once

#include <string>

#include "cluster_status/model/folded_jobs.h"
#include "cluster_status/model/report.h"
#include "cluster_status/text/json.h"
#include "cluster_status/views/job_json.h"

namespace cs::views {

/// How many of each list of jobs `--brief` gives.
inline constexpr size_t kJobsInBrief = 200;
static_assert(kJobsInBrief <= kMostWholeJobs);

/// The JSON that cards read: the first cluster at the top level, and all of them under `clusters`.
/// docs/json.md lists its fields.
ordered_json overview_json(const Overview& overview, size_t most_jobs = kEveryJob);
/// The same on one line, in half the time and memory.
std::string overview_json_line(const Overview& overview, size_t most_jobs = kEveryJob);

}  // namespace cs::views
