#pragma once

#include <cstdint>

#include "partition_search.h"
#include "placement.h"
#include "way.h"

namespace cs {

/// How many tasks of an array start now. `first` is the placement of the first, which does.
int64_t tasks_that_start_now(PartitionSearch& search, const Way& way, const Placement& first);

}  // namespace cs
