// Whether a request will fit once running jobs have ended.

#pragma once

#include <optional>

#include "cluster_status/model/request.h"
#include "cluster_status/text/time.h"
#include "partition_search.h"

namespace cs {

/// It fits on empty nodes, and the running jobs are what keeps it out.
bool is_kept_out_by_running_jobs(const PartitionSearch& search, const Request& request);

/// When enough of the snapshot's `all_jobs` will have reached their time limits.
std::optional<sys_seconds> time_of_enough_room(const PartitionSearch& search,
                                               const Request& request);

}  // namespace cs
