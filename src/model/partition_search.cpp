#include "partition_search.h"

#include <algorithm>

#include "cluster_status/model/policy.h"
#include "cluster_status/model/refusal.h"
#include "limit_check.h"
#include "node_changes.h"
#include "preemption.h"

namespace cs {
namespace {

// The value that the map has for the key, which `make` gives the first time.
template <class Map, class Make>
auto& remembered(Map& map, const typename Map::key_type& key, const Make& make) {
  auto found = map.find(key);
  if (found == map.end()) {
    found = map.emplace(key, make()).first;
  }
  return found->second;
}

}  // namespace

Ways PartitionSearch::ways_for(const Request& request) {
  if (request.queued)
    return ways_to_submit(snapshot_, partition_, request, {{.type = request.gpu_type}});
  const auto& spellings =
      remembered(spellings_, {request.wants_gpus(), request.gpu_type, request.vram},
                 [&] { return gpu_spellings(snapshot_, request, nodes_); });
  return ways_to_submit(snapshot_, partition_, request, spellings);
}

PlacementTerms PartitionSearch::terms_now(const Way& way) {
  const Competition& competition = remembered(
      competitions_,
      {way.choice.account, way.choice.qos, way.request.reservation, way.position.priority()},
      [&] { return way.position.competition(); });
  return {.start = snapshot_.now, .competition = competition.passed_over ? &competition : nullptr};
}

const std::vector<Node>& PartitionSearch::evicted_nodes(const Way& way) {
  return remembered(evicted_nodes_, {way.choice.qos, way.request.reservation},
                    [&] { return nodes_after_evictions(way, nodes_); });
}

NodeList PartitionSearch::nodes_open_to(const Way& way) {
  const std::vector<Node>& evicted = evicted_nodes(way);
  return evicted.empty() ? nodes_ : list_of(evicted);
}

NodeList PartitionSearch::pristine_nodes() {
  if (pristine_nodes_.empty()) {
    pristine_nodes_ = copies_of(nodes_);
    std::ranges::for_each(pristine_nodes_, make_pristine);
  }
  return list_of(pristine_nodes_);
}

Attempt PartitionSearch::try_on_nodes(const Way& way, const PlacementTerms& terms) {
  Attempt attempt{.placement = place_on_nodes(way, nodes_, terms)};
  if (attempt.starts() || evicted_nodes(way).empty()) return attempt;
  return {.placement = place_on_nodes(way, nodes_open_to(way), terms), .evicts = true};
}

Attempt PartitionSearch::try_now(const Way& way) {
  if (auto refusal = broken_partition_rule(way)) {
    return {.placement = {.refusal = std::move(refusal)}};
  }

  Attempt attempt = try_on_nodes(way, {.start = snapshot_.now});
  if (!attempt.starts()) return attempt;

  const PlacementTerms terms = terms_now(way);
  if (terms.competition != nullptr) {
    Attempt in_turn = try_on_nodes(way, terms);
    if (!in_turn.starts()) {
      // A limit would hold it even in its turn, which says more.
      attempt.placement.refusal =
          broken_limit(way, attempt.placement)
              .value_or(
                  Refusal{.kind = Refusal::Kind::PassedOver,
                          .backfill = terms.competition->passed_over.value_or(BackfillCap())});
      return attempt;
    }
    attempt = std::move(in_turn);
  }
  attempt.placement.refusal = broken_limit(way, attempt.placement);
  return attempt;
}

bool PartitionSearch::fits(const Request& request) {
  return std::ranges::any_of(ways_for(request).list,
                             [&](const Way& way) { return try_now(way).starts(); });
}

}  // namespace cs
