// The values that node agents (ours, or Noded) leave in Redis, as the collector reads them.
#pragma once

#include "cluster_status/model/snapshot.h"

namespace cs::telemetry {

/// One value as a few tab-separated lines, which are quick to read at every run. Empty if it is malformed, or was
/// overdue at `now` on the cluster's clock.
std::string condense_agent_value(View node, View json, Int now);
/// Adds the use in such lines to the nodes and the jobs. Cards that a probe measured stay.
void add_agent_use(View lines, Snapshot& snapshot);

}  // namespace cs::telemetry
