#pragma once

#include "cluster_status/model/fit.h"
#include "cluster_status/model/request.h"
#include "partition_search.h"

namespace cs {

/// For a request that does not fit: the nearest ones that do.
FitHints find_hints(const PartitionSearch& search, const Request& request);

}  // namespace cs
