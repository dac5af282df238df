#include "array_tasks.h"

#include <algorithm>
#include <vector>

#include "cluster_status/model/resources.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "limit_check.h"
#include "node_changes.h"

namespace cs {
namespace {

int64_t tasks_within_limits(const Way& way, const Placement& first) {
  int64_t most = way.request.array_tasks.value_or(1);
  most = std::min(most, way.request.array_throttle.value_or(most));
  for (const Limit* limit : way.limits) {
    const bool is_strict_budget =
        limit->scope == Limit::Scope::Budget && way.snapshot.site.starts_only_within_budget;
    const bool adds_up =
        limit->is_shared() || limit->scope == Limit::Scope::RunMinutes || is_strict_budget;
    const int64_t needed = amount_needed(*limit, way, first);
    // Tasks that share a node count it once, so a limit on nodes is applied as they are placed.
    if (adds_up && needed > 0 && limit->measure != Limit::Measure::SubmittedJobs &&
        limit->resource != resource::kNode) {
      most = std::min(most, (limit->left() - limit->promised) / needed);
    }
  }
  return most;
}

int64_t nodes_within_limits(const Way& way, int64_t all) {
  for (const Limit* limit : way.limits) {
    if (limit->is_shared() && limit->resource == resource::kNode) {
      all = std::min(all, limit->left());
    }
  }
  return all;
}

}  // namespace

// The nodes join a small pool one by one and leave it when they are full, which keeps this linear.
int64_t tasks_that_start(const Way& way, const NodeList& nodes, const PlacementTerms& terms,
                         const Placement& first) {
  const int64_t most = tasks_within_limits(way, first);

  const NodeList usable = place_on_nodes(way, nodes, terms).usable;
  const int64_t node_count = nodes_within_limits(way, count_of(usable));

  int64_t tasks = 0;
  std::vector<Node> pool;
  for (int64_t next = 0; next < node_count && tasks < most; ++next) {
    pool.push_back(*usable[static_cast<size_t>(next)]);
    if (pool.size() < first.grants.size()) continue;
    Placement placement = place_on_nodes(way, list_of(pool), terms);
    while (!placement.refusal && tasks < most) {
      ++tasks;
      for (const NodeGrant& grant : placement.grants) {
        occupy(pool[static_cast<size_t>(grant.node - pool.data())], grant, way.request);
      }
      placement = place_on_nodes(way, list_of(pool), terms);
    }
    pool = copies_of(placement.usable);
  }
  return tasks;
}

}  // namespace cs
