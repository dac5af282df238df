#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/node.h"
#include "cluster_status/model/queue.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"
#include "placement.h"
#include "way.h"

namespace cs {

/// Where a job is submitted, as far as preemption goes.
struct Submitter {
  const Snapshot& snapshot;
  const Partition& partition;
  std::string_view qos;
  std::string_view reservation;

  static Submitter of(const Way& way) {
    return {.snapshot = way.snapshot,
            .partition = way.partition,
            .qos = way.choice.qos,
            .reservation = way.request.reservation};
  }
};

/// Whether its job could push the running one off its nodes, and have its cards.
bool can_evict(const Submitter& submitter, const RunningJob& job);

/// Whether some job could preempt one of its jobs that runs on the node.
bool can_be_preempted(const Submitter& submitter, const Node& node);

/// Copies of the nodes without the jobs that it could evict. Empty where there is no such job.
std::vector<Node> nodes_after_evictions(const Way& way, const NodeList& nodes);

struct Evictions {
  int64_t jobs = 0;
  std::vector<std::string> nodes;
};

/// How few jobs make room, and where. `placement` is on `nodes_after_evictions` of `nodes`.
Evictions fewest_evictions(const Way& way, const NodeList& nodes, const Placement& placement);

}  // namespace cs
