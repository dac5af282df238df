// Why a request does not start now, and when it will.

#pragma once

#include "cluster_status/model/fit.h"
#include "cluster_status/model/request.h"
#include "partition_search.h"

namespace cs {

/// For a request that starts now in no way. It is without hints.
FitRejection explain_wait(PartitionSearch& search, const Request& request);

}  // namespace cs
