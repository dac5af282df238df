// Fitting one request on one partition's nodes, and within the user's limits.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/model/refusal.h"
#include "cluster_status/model/request.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/time.h"
#include "gpu_spelling.h"

namespace cs {

/// A request with everything settled. Its `gpu_type` is the site's own name.
struct SettledRequest {
  Request request;
  const Reservation* reservation = nullptr;
  /// Empty for no limit.
  std::optional<seconds> time_limit;
  /// An untyped request must not land on MIG slices.
  bool whole_cards_only = false;
  bool may_use_planned_nodes = false;
};

struct Placement {
  /// Set when it does not fit.
  std::optional<Refusal> refusal;
  std::vector<std::string> nodes;
  /// What the whole job takes, and the most that it takes on one node.
  Resources total;
  Resources most_per_node;
  /// Idle cards of the wanted type, on all the nodes that could take a part of it.
  int64_t free_gpus = 0;
  bool mig = false;
};

Placement place_on_nodes(const Snapshot& snapshot, const Partition& partition,
                         const NodeList& nodes, const SettledRequest& settled);

/// The first of the limits that the placed job would break, or null.
const Limit* first_broken_limit(const std::vector<const Limit*>& limits, const Placement& placement,
                                std::optional<seconds> time_limit);

}  // namespace cs
