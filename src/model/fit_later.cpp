#include "fit_later.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "backfill_steps.h"
#include "cluster_status/model/availability.h"
#include "cluster_status/model/node.h"
#include "cluster_status/model/policy.h"
#include "cluster_status/model/refusal.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/time.h"
#include "fit_option.h"
#include "limit_check.h"
#include "node_changes.h"
#include "placement.h"
#include "way.h"

namespace cs {
namespace {

/// A moment at which a node may come to have room.
struct Opening {
  sys_seconds time;
  size_t node = 0;
  /// The running job that reaches its limit then.
  std::optional<size_t> job;
};

// The nodes as they will be once the passing troubles of this moment are over.
std::vector<Node> future_nodes(PartitionSearch& search, const Way& way) {
  const Snapshot& snapshot = way.snapshot;
  const auto is_under_way = [&](size_t index) {
    const Reservation& reservation = snapshot.reservations[index];
    return reservation.maintenance && reservation.is_active_at(snapshot.now);
  };
  std::vector<Node> nodes = copies_of(search.nodes_open_to(way));
  for (Node& node : nodes) {
    node.completing = false;
    // The reservation itself keeps jobs off until it ends.
    node.in_service = node.in_service || std::ranges::any_of(node.reservations, is_under_way);
  }
  return nodes;
}

std::vector<Opening> openings_on(const Snapshot& snapshot, const std::vector<Node>& nodes,
                                 sys_seconds earliest) {
  std::vector<Opening> openings;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const auto add = [&](sys_seconds time, std::optional<size_t> job) {
      openings.push_back({.time = std::max(time, earliest), .node = i, .job = job});
    };
    add(earliest, std::nullopt);
    for (const size_t job : nodes[i].running) {
      if (const auto end = snapshot.queue.running[job].end) {
        add(*end, job);
      }
    }
    for (const size_t plan : nodes[i].plans) {
      add(snapshot.queue.plans[plan].end, std::nullopt);
    }
    for (const size_t reservation : nodes[i].reservations) {
      add(snapshot.reservations[reservation].end, std::nullopt);
    }
  }
  std::ranges::sort(openings, {}, &Opening::time);
  return openings;
}

/// Walks through time as backfill does, until the job has room and a gap as long as its limit.
class GapFinder {
 public:
  GapFinder(PartitionSearch& search, const Way& way, size_t least_nodes)
      : way_(way), nodes_(future_nodes(search, way)), least_nodes_(least_nodes) {}

  std::optional<FitOption> first_gap(sys_seconds earliest) {
    const std::vector<Opening> openings = openings_on(way_.snapshot, nodes_, earliest);
    for (size_t i = 0; i < openings.size(); ++i) {
      const Opening& opening = openings[i];
      pass(opening);
      const bool is_last = i + 1 == openings.size();
      const bool moment_is_over = is_last || openings[i + 1].time > opening.time;
      if (!moment_is_over || !is_worth_a_try(is_last)) continue;
      if (auto option = try_at(opening.time)) return option;
    }
    return std::nullopt;
  }

 private:
  Placement place(const NodeList& nodes, sys_seconds time) const {
    return place_on_nodes(way_, nodes, {.start = time, .heeds_planned_flag = false});
  }

  void pass(const Opening& opening) {
    Node& node = nodes_[opening.node];
    if (opening.job) {
      release_job(node, way_.snapshot.queue, *opening.job);
    }
    if (!place({&node}, opening.time).usable.empty()) {
      usable_.insert(&node);
      ++gains_;
    }
  }

  // A job for hundreds of nodes is tried less and less often, which keeps the search short.
  bool is_worth_a_try(bool is_last) const {
    constexpr size_t kCheapTries = 20'000;
    return usable_.size() >= least_nodes_ && gains_ > (is_last ? 0 : nodes_tried_ / kCheapTries);
  }

  std::optional<FitOption> try_at(sys_seconds time) {
    gains_ = 0;
    nodes_tried_ += usable_.size();
    const Placement placement = place(NodeList(usable_.begin(), usable_.end()), time);
    if (placement.refusal) {
      // On some, a plan has come too near meanwhile.
      usable_ = {placement.usable.begin(), placement.usable.end()};
      return std::nullopt;
    }
    FitOption option = describe_option(way_, placement);
    option.later = StartEstimate{.time = time};
    return option;
  }

  const Way& way_;
  std::vector<Node> nodes_;
  size_t least_nodes_;
  /// Those that had room for a part of the job when they were last looked at.
  std::set<const Node*> usable_;
  /// How often one had since the last try.
  size_t gains_ = 0;
  size_t nodes_tried_ = 0;
};

// The last moment up to `time` at which a plan or a reservation left one of the nodes.
sys_seconds last_opening_by(const Snapshot& snapshot, const NodeList& nodes, sys_seconds time) {
  sys_seconds last = snapshot.now;
  const auto consider = [&](sys_seconds end) {
    if (end <= time) {
      last = std::max(last, end);
    }
  };
  for (const Node* node : nodes) {
    for (const size_t plan : node->plans) {
      consider(snapshot.queue.plans[plan].end);
    }
    for (const size_t reservation : node->reservations) {
      consider(snapshot.reservations[reservation].end);
    }
  }
  return last;
}

// When backfill notices the room that running jobs leave at `gap`.
sys_seconds when_backfill_sees(PartitionSearch& search, const Way& way, sys_seconds gap) {
  const BackfillRules& rules = way.snapshot.site.backfill;
  if (!rules.enabled || !rules.doubles_its_steps) return gap;

  // It has not looked at their cards yet.
  NodeList nodes = search.nodes();
  std::erase_if(nodes, [&](const Node* node) {
    return !node->in_service ||
           std::ranges::binary_search(way.request.excluded_nodes, node->name) ||
           !features_match(way.request.constraint, node->features).value_or(true);
  });

  const sys_seconds from = last_opening_by(way.snapshot, nodes, gap);
  if (from == gap) return gap;
  std::erase_if(nodes, [&](const Node* node) {
    const auto plan = way.position.first_plan_on(*node, from);
    const Room room =
        room_on(way.snapshot, *node, way.partition, from, from + way.duration(), way.reservation);
    return (plan && *plan < from + way.duration()) || room.block == BlockCause::Reserved;
  });
  return end_of_batch(way, nodes, gap);
}

// `alone` is its placement on the pristine nodes.
std::optional<FitOption> estimate_start(PartitionSearch& search, const Way& way,
                                        const Placement& alone) {
  const Snapshot& snapshot = way.snapshot;
  sys_seconds earliest = snapshot.now;
  for (const Limit* limit : way.limits) {
    if (!would_break(*limit, way, alone, OtherUse::Present)) continue;
    const std::vector<size_t> relief =
        jobs_that_relieve(*limit, snapshot, amount_needed(*limit, way, alone));
    if (relief.empty()) return std::nullopt;
    earliest = std::max(earliest, snapshot.queue.running[relief.back()].end.value_or(earliest));
  }

  auto option = GapFinder(search, way, alone.grants.size()).first_gap(earliest);
  // With room at once, it waits for something whose end we cannot see.
  if (!option || !option->later || option->later->time <= snapshot.now) return std::nullopt;

  if (const sys_seconds seen = when_backfill_sees(search, way, option->later->time);
      seen > option->later->time) {
    option = GapFinder(search, way, alone.grants.size()).first_gap(seen);
    if (!option || !option->later) return std::nullopt;
  }

  // In each of these cases there may be jobs ahead of it that have no plan.
  option->later->is_earliest = !snapshot.queue.plans_known || earliest > snapshot.now ||
                               search.terms_now(way).competition != nullptr ||
                               option->later->time > snapshot.now + snapshot.site.backfill.window;
  return option;
}

// Its refusal is set where no wait helps.
Placement place_alone(PartitionSearch& search, Way way) {
  if (auto refusal = broken_partition_rule(way)) return {.refusal = std::move(refusal)};
  way.reservation = nullptr;
  Placement placement = place_on_nodes(way, search.pristine_nodes(), {.start = way.snapshot.now});
  if (!placement.refusal) {
    placement.refusal = broken_limit(way, placement, OtherUse::None);
  }
  return placement;
}

// The two differ only in which of the wanted types they name.
bool is_other_type(const Way& way, const Way& plainest) {
  return !plainest.request.gpu_type.empty() && way.choice.account == plainest.choice.account &&
         way.choice.qos == plainest.choice.qos && way.reservation == plainest.reservation;
}

// An administrator lifts these in the ordinary course of things.
bool may_pass(const Refusal& refusal) {
  using Kind = Refusal::Kind;
  return is_one_of(refusal.kind,
                   {Kind::PartitionClosed, Kind::NeedsReservation, Kind::ReservationUnusable});
}

}  // namespace

std::optional<Refusal> limit_in_the_way(PartitionSearch& search, const Request& request) {
  const Ways ways = search.ways_for(request);
  if (ways.list.empty()) return std::nullopt;
  const Placement alone = place_alone(search, ways.list.front());
  return alone.refusal ? std::nullopt : broken_limit(ways.list.front(), alone);
}

FitRejection explain_wait(PartitionSearch& search, const Request& request) {
  const Ways ways = search.ways_for(request);
  FitRejection rejection{.partition = search.partition().name, .refusal = ways.refusal};

  // The estimate is for the plainest way that can ever start, as the user would submit it.
  const Way* plainest = nullptr;
  for (const Way& way : ways.list) {
    if (plainest != nullptr && !is_other_type(way, *plainest)) continue;
    const Placement alone = place_alone(search, way);
    if (alone.refusal) {
      if (&way == &ways.list.front()) {
        rejection.refusal = *alone.refusal;
      }
      continue;
    }
    auto option = estimate_start(search, way, alone);
    const bool is_sooner =
        option && (!rejection.queued || option->starts_before(*rejection.queued));
    if (plainest == nullptr || is_sooner) {
      rejection.refusal = search.try_now(way).placement.refusal.value_or(Refusal());
      rejection.queued = std::move(option);
    }
    if (plainest == nullptr) {
      plainest = &way;
    }
  }
  rejection.never = plainest == nullptr && !may_pass(rejection.refusal);
  return rejection;
}

}  // namespace cs
