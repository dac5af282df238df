#pragma once

#include <cstdint>
#include <optional>

#include "cluster_status/model/access.h"
#include "cluster_status/model/request.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/time.h"

namespace cs {

/// The priority that the job would have at its submission. Where a part of it is unknown, that part
/// counts as the least that it can be, so that we never put the job ahead of one that it is behind.
int64_t priority_of_new_job(const Snapshot& snapshot, const Partition& partition,
                            const AccountChoice& choice, const Request& request,
                            std::optional<seconds> time_limit);

}  // namespace cs
