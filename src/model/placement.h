// Fitting one request on one partition's nodes.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/model/node.h"
#include "cluster_status/model/refusal.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/time.h"
#include "queue_position.h"
#include "way.h"

namespace cs {

/// What a job gets on one node. Memory is in MiB.
struct NodeGrant {
  const Node* node = nullptr;
  int64_t cpus = 0;
  int64_t memory = 0;
  int64_t gpus = 0;
};

/// It points to the nodes that it was made for.
struct Placement {
  /// Set when it does not fit.
  std::optional<Refusal> refusal;
  std::vector<NodeGrant> grants;
  /// All the nodes that could take a part of it, the chosen ones first.
  NodeList usable;
  /// What the whole job takes, and the most that it takes on one node.
  Resources total;
  Resources most_per_node;
  /// Idle cards of the wanted type on the usable nodes.
  int64_t free_gpus = 0;
  bool mig = false;

  std::vector<std::string> node_names() const;
};

struct PlacementTerms {
  sys_seconds start;
  /// Set where backfill passes the job over, so that it needs nodes that no job ahead could use.
  const Competition* competition = nullptr;
  /// Whether `Node::planned` keeps it off, where the plans themselves are unknown.
  bool heeds_planned_flag = true;
};

Placement place_on_nodes(const Way& way, const NodeList& nodes, const PlacementTerms& terms);

}  // namespace cs
