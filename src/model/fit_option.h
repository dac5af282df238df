#pragma once

#include <optional>

#include "cluster_status/model/fit.h"
#include "cluster_status/model/request.h"
#include "partition_search.h"
#include "placement.h"
#include "way.h"

namespace cs {

/// What people need to know about a way that has room. `placement` may be for a later time.
FitOption describe_option(const Way& way, const Placement& placement);

/// The first way in which the request starts now in the partition.
std::optional<FitOption> option_now(PartitionSearch& search, const Request& request);

/// Whether a person would rather take `a`.
bool is_better_option(const FitOption& a, const FitOption& b);
/// It has a drawback that outweighs any gain in time, size or speed.
bool is_last_resort(const FitOption& option);

}  // namespace cs
