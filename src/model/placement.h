// Fitting one request on one partition's nodes, and within the user's limits.
#pragma once

#include "cluster_status/model/access.h"
#include "cluster_status/model/fit.h"

namespace cs {

/// A request with everything settled: its `gpu_type` is the site's own name.
struct Attempt {
  const Snapshot* snapshot = nullptr;
  const Partition* partition = nullptr;
  const std::vector<const Node*>* nodes = nullptr;
  Request request;
  const Reservation* reservation = nullptr;
  /// Empty for no limit.
  std::optional<Int> seconds;
  /// An untyped request must land on whole cards.
  bool whole_cards = false;
  bool allow_planned = false;
};

struct Placement {
  /// Empty when it does not fit; `cause` then says why.
  Strings nodes;
  std::string cause;
  /// The job's whole, and the most on one node.
  Resources total, per_node;
  Int free_gpus = 0;
  bool mig = false;
};

Placement place(const Attempt& attempt);

/// The limit that the placed job would break, in words, or "".
std::string broken_limit(const std::vector<const Limit*>& limits, const Placement& placement,
                         std::optional<Int> seconds);

}  // namespace cs
