#include "fit_hints.h"

#include <cstdint>
#include <functional>
#include <map>
#include <optional>

#include "cluster_status/model/access.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/time.h"

namespace cs {
namespace {

// The time until the reservation begins or ends, rounded down and with a minute to spare.
std::optional<ShorterTime> time_until_change(const Reservation& reservation, sys_seconds now) {
  const bool is_coming = reservation.start > now;
  const seconds left = (is_coming ? reservation.start : reservation.end) - now - 1min;
  const seconds step = left >= 10min ? 5min : 1min;
  if (left < step) return std::nullopt;

  ShorterTime shorter{.time = left - left % step, .reservation = reservation.name};
  if (!is_coming) {
    shorter.cause = ShorterTime::Cause::InReservation;
  } else if (reservation.maintenance) {
    shorter.cause = ShorterTime::Cause::BeforeMaintenance;
  } else {
    shorter.cause = ShorterTime::Cause::BeforeReservation;
  }
  return shorter;
}

// Only the times at which some rule changes are worth trying.
std::optional<ShorterTime> longest_time_that_fits(const PartitionSearch& search, Request request) {
  const Snapshot& snapshot = search.snapshot();
  const Partition& partition = search.partition();

  std::map<seconds, ShorterTime, std::greater<>> candidates;
  if (partition.max_time) {
    candidates[*partition.max_time] = {.time = *partition.max_time};
  }
  for (const AccountChoice& choice :
       admit(snapshot, partition, request.account, request.qos).choices) {
    for (const seconds cap : wall_time_caps(limits_for(snapshot, partition, choice))) {
      candidates[cap] = {.time = cap};
    }
  }
  for (const Reservation& reservation : snapshot.reservations) {
    if (const auto shorter = time_until_change(reservation, snapshot.now)) {
      candidates[shorter->time] = *shorter;
    }
  }

  const seconds asked = request.time.value_or(kUnlimited);
  for (const auto& [time, candidate] : candidates) {
    if (asked != kUnlimited && time >= asked) continue;
    request.time = time;
    if (search.fits(request)) return candidate;
  }
  return std::nullopt;
}

// A binary search over the smaller values of one field.
std::optional<int64_t> largest_that_fits(const PartitionSearch& search, const Request& asked,
                                         std::optional<int64_t> Request::*field) {
  Request request = asked;
  int64_t low = 0;
  int64_t high = (request.*field).value_or(0) - 1;
  while (low < high) {
    const int64_t middle = (low + high + 1) / 2;
    request.*field = middle;
    if (search.fits(request)) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  if (low == 0) return std::nullopt;
  return low;
}

}  // namespace

FitHints find_hints(const PartitionSearch& search, const Request& request) {
  FitHints hints;
  hints.time = longest_time_that_fits(search, request);
  hints.gpus =
      largest_that_fits(search, request, request.gpus ? &Request::gpus : &Request::gpus_per_node);
  hints.gpus_are_per_node = !request.gpus && request.min_nodes.value_or(1) > 1;
  hints.cpus_per_task = largest_that_fits(search, request, &Request::cpus_per_task);
  hints.mem = largest_that_fits(search, request, &Request::mem);

  Request on_exact_node_count = request;
  on_exact_node_count.max_nodes.reset();
  hints.nodes = largest_that_fits(search, on_exact_node_count, &Request::min_nodes);

  const PartitionSearch with_planned(search.snapshot(), search.partition(), search.nodes(),
                                     PartitionSearch::PlannedNodes::Use);
  hints.may_backfill = with_planned.fits(request);
  return hints;
}

}  // namespace cs
