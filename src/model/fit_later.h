// Why a request does not start now, and when it will.

#pragma once

#include <optional>

#include "cluster_status/model/fit.h"
#include "cluster_status/model/request.h"
#include "partition_search.h"

namespace cs {

/// For a request that starts now in no way. It is without hints.
FitRejection explain_wait(PartitionSearch& search, const Request& request);

/// A limit that would hold it even if it had room.
std::optional<Refusal> limit_in_the_way(PartitionSearch& search, const Request& request);

}  // namespace cs
