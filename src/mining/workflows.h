#pragma once

#include <vector>

#include "cluster_status/mining/event_log.h"

namespace cs::mining {

/// A workflow is the jobs that dependencies and requeues connect. For each job, this gives the
/// place of its workflow's first.
std::vector<size_t> find_workflows(const std::vector<LoggedJob>& jobs);

}  // namespace cs::mining
