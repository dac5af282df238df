#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cluster_status/model/node.h"
#include "cluster_status/model/queue.h"
#include "placement.h"
#include "way.h"

namespace cs {

/// Whether a job submitted this way could push the running one off its nodes, and have its cards.
bool can_evict(const Way& way, const RunningJob& job);

/// Whether some job could preempt one that was submitted this way and runs on one of the nodes.
bool can_be_preempted(const Way& way, const NodeList& nodes);

/// Copies of the nodes without the jobs that it could evict. Empty where there is no such job.
std::vector<Node> nodes_after_evictions(const Way& way, const NodeList& nodes);

struct Evictions {
  int64_t jobs = 0;
  std::vector<std::string> nodes;
};

/// How few jobs make room, and where. `placement` is on `nodes_after_evictions` of `nodes`.
Evictions fewest_evictions(const Way& way, const NodeList& nodes, const Placement& placement);

}  // namespace cs
