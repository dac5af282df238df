#pragma once

#include <vector>

#include "cluster_status/model/changes.h"
#include "cluster_status/model/job.h"

namespace cs {

/// The failed jobs whose output is to be read next, the latest first. It is a few at a time, a few
/// of each array, and none but the latest hundred. Those whose files are not known yet come only
/// `with_withheld`.
std::vector<Job> jobs_to_explain(const JobMemory& memory, bool with_withheld = false);

}  // namespace cs
