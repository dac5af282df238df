// The values that node agents, ours or Noded, leave in Redis.

#pragma once

#include <string>
#include <string_view>

#include "cluster_status/model/card_identity.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/time.h"

namespace cs::gpu {

/// One value as a few lines, which are quick to read at every run. Empty if it is malformed, or was
/// overdue at `now` on the cluster's clock. The lines have these cells, with tabs between them:
///
///     node  NAME  CPUS  MEMORY  OVERLOADED  UPDATED
///     job   ID    CPUS  MEMORY  OVERLOADED
///     gpu   JOB   INDEX  MEM_USED  MEM_TOTAL  UTIL  NAME  NUMBER
///
/// NUMBER is the scheduler's, or "?" where the agent could not tell it. An older agent has none.
std::string condense_agent_value(std::string_view node, std::string_view json, sys_seconds now);

/// Adds the use in such lines to the nodes and the jobs. Cards that a probe measured stay.
void add_agent_use(std::string_view lines, CardOrder order, Snapshot& snapshot);

}  // namespace cs::gpu
