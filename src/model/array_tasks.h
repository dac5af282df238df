#pragma once

#include <cstdint>

#include "cluster_status/model/node.h"
#include "placement.h"
#include "way.h"

namespace cs {

/// How many tasks of an array start on the nodes. `first` is the placement of one task.
int64_t tasks_that_start(const Way& way, const NodeList& nodes, const PlacementTerms& terms,
                         const Placement& first);

}  // namespace cs
