#pragma once

#include "cluster_status/model/report.h"
#include "cluster_status/text/json.h"

namespace cs::views {

/// The JSON that cards read: the first cluster at the top level, and all of them under `clusters`.
/// docs/json.md lists its fields.
ordered_json overview_json(const Overview& overview);

}  // namespace cs::views
