#pragma once

#include <optional>
#include <vector>

#include "cluster_search.h"
#include "cluster_status/model/request.h"
#include "cluster_status/model/wait_account.h"
#include "cluster_status/text/time.h"

namespace cs {

/// For a request that is in the queue and does not start now: up to three changes that start it
/// before `usual`, which is when it would otherwise.
std::vector<JobChange> find_job_changes(ClusterSearch& search, const Request& request,
                                        std::optional<sys_seconds> usual);

}  // namespace cs
