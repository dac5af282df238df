#pragma once

#include <cstdint>
#include <optional>

#include "cluster_status/model/fit.h"
#include "cluster_status/model/request.h"
#include "partition_search.h"

namespace cs {

/// For a request that does not fit: the nearest ones that do.
FitHints find_hints(PartitionSearch& search, const Request& request);

/// Among the shorter limits at which some rule changes.
std::optional<ShorterTime> longest_time_that_fits(PartitionSearch& search, Request request);

/// How many cards it asks for: on each node where it says so, and else in all.
int64_t gpus_asked(const Request& request);
/// The request with `gpus_asked` lowered. Nothing where its other flags do not allow that number.
std::optional<Request> with_gpus(Request request, int64_t count);

}  // namespace cs
