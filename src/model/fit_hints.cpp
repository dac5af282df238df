#include "fit_hints.h"

#include <algorithm>
#include <functional>
#include <map>
#include <vector>

#include "cluster_status/model/access.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/node.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/time.h"
#include "limit_check.h"
#include "placement.h"
#include "way.h"

namespace cs {
namespace {

// The time until then, rounded down and with some to spare for submitting the job.
std::optional<seconds> time_until(sys_seconds moment, sys_seconds now) {
  const seconds left = moment - now - 1min;
  seconds step = 1min;
  if (left >= 2h) {
    step = 15min;
  } else if (left >= 10min) {
    step = 5min;
  }
  if (left < step) return std::nullopt;
  return left - left % step;
}

ShorterTime::Cause cause_of(const Reservation& reservation) {
  return reservation.maintenance ? ShorterTime::Cause::BeforeMaintenance
                                 : ShorterTime::Cause::BeforeReservation;
}

// Only the times at which some rule changes are worth trying. The shortest comes first.
std::vector<ShorterTime> times_worth_trying(const PartitionSearch& search, const Request& request) {
  const Snapshot& snapshot = search.snapshot();
  const Partition& partition = search.partition();

  std::map<seconds, ShorterTime> candidates;
  for (const Node* node : search.nodes()) {
    for (const size_t index : node->plans) {
      const sys_seconds start =
          snapshot.site.backfill.round_down(snapshot.queue.plans[index].start);
      if (const auto time = time_until(start, snapshot.now); time && *time >= kShortJob) {
        candidates[*time] = {.time = *time, .cause = ShorterTime::Cause::BeforePlan};
      }
    }
  }
  for (const Reservation& reservation : snapshot.reservations) {
    if (const auto time = time_until(reservation.start, snapshot.now)) {
      candidates[*time] = {
          .time = *time, .cause = cause_of(reservation), .reservation = reservation.name};
    }
  }
  if (partition.max_time) {
    candidates[*partition.max_time] = {.time = *partition.max_time};
  }
  for (const AccountChoice& choice :
       admit(snapshot, partition, request.account, request.qos).choices) {
    for (const seconds cap : wall_time_caps(limits_for(snapshot, partition, choice))) {
      candidates[cap] = {.time = cap};
    }
  }

  const seconds asked = request.time.value_or(kUnlimited);
  std::vector<ShorterTime> times;
  for (const auto& [time, candidate] : candidates) {
    if (time > 0s && (asked == kUnlimited || time < asked)) {
      times.push_back(candidate);
    }
  }
  return times;
}

// A binary search from `least` to `most`, for a test that holds up to some number.
std::optional<int64_t> largest_that_passes(int64_t least, int64_t most,
                                           const std::function<bool(int64_t)>& passes) {
  if (least > most || !passes(least)) return std::nullopt;
  while (least < most) {
    const int64_t middle = (least + most + 1) / 2;
    if (passes(middle)) {
      least = middle;
    } else {
      most = middle - 1;
    }
  }
  return least;
}

// Among the smaller multiples of `step`.
std::optional<int64_t> largest_that_fits(PartitionSearch& search, Request request,
                                         std::optional<int64_t> Request::*field, int64_t step = 1) {
  const auto steps =
      largest_that_passes(1, ((request.*field).value_or(0) - 1) / step, [&](int64_t count) {
        request.*field = count * step;
        return search.fits(request);
      });
  if (!steps) return std::nullopt;
  return *steps * step;
}

std::optional<int64_t> most_gpus_that_fit(PartitionSearch& search, const Request& request) {
  const int64_t step = request.gpus_per_task.value_or(1);
  const int64_t least = request.gpus_per_node ? 1 : request.min_nodes.value_or(1);
  const auto steps =
      largest_that_passes(least, (gpus_asked(request) - 1) / step, [&](int64_t count) {
        const auto smaller = with_gpus(request, count * step);
        return smaller && search.fits(*smaller);
      });
  if (!steps) return std::nullopt;
  return *steps * step;
}

bool has_room_on_planned_nodes(PartitionSearch& search, const Request& request) {
  const Snapshot& snapshot = search.snapshot();
  if (snapshot.queue.plans_known) return false;
  return std::ranges::any_of(search.ways_for(request).list, [&](const Way& way) {
    if (broken_partition_rule(way)) return false;
    const Placement placement =
        place_on_nodes(way, search.nodes(), {.start = snapshot.now, .heeds_planned_flag = false});
    const auto is_planned = [](const NodeGrant& grant) { return grant.node->planned; };
    return std::ranges::any_of(placement.grants, is_planned) && !broken_limit(way, placement);
  });
}

}  // namespace

std::optional<ShorterTime> longest_time_that_fits(PartitionSearch& search, Request request) {
  const std::vector<ShorterTime> times = times_worth_trying(search, request);
  const auto index = largest_that_passes(0, count_of(times) - 1, [&](int64_t at) {
    request.time = times[static_cast<size_t>(at)].time;
    return search.fits(request);
  });
  if (!index) return std::nullopt;
  return times[static_cast<size_t>(*index)];
}

int64_t gpus_asked(const Request& request) {
  if (request.gpus_per_node) return *request.gpus_per_node;
  return request.gpus.value_or(request.gpus_per_task.value_or(0) * request.tasks.value_or(0));
}

std::optional<Request> with_gpus(Request request, int64_t count) {
  if (count < 1) return std::nullopt;
  if (request.gpus_per_node) {
    // With cards by the task too, the tasks would have to change in several flags.
    if (request.gpus_per_task) return std::nullopt;
    if (request.gpus) {
      request.gpus = *request.gpus / *request.gpus_per_node * count;
    }
    request.gpus_per_node = count;
    return request;
  }

  const int64_t per_task = request.gpus_per_task.value_or(1);
  const bool tasks_are_fixed =
      request.gpus_per_task && request.tasks_per_node && (request.min_nodes || request.gpus);
  if (tasks_are_fixed || count % per_task != 0 ||
      count / per_task < request.min_nodes.value_or(1)) {
    return std::nullopt;
  }
  if (request.gpus) {
    request.gpus = count;
  }
  if (request.gpus_per_task && request.tasks) {
    request.tasks = count / per_task;
  }
  return request;
}

FitHints find_hints(PartitionSearch& search, const Request& request) {
  constexpr int64_t kMemoryStep = 1024;
  FitHints hints;
  hints.time = longest_time_that_fits(search, request);
  hints.gpus = most_gpus_that_fit(search, request);
  hints.gpus_are_per_node = request.gpus_per_node && request.min_nodes.value_or(1) > 1;
  hints.cpus_per_task = largest_that_fits(search, request, &Request::cpus_per_task);
  hints.mem = largest_that_fits(search, request, &Request::mem, kMemoryStep);

  Request on_exact_node_count = request;
  on_exact_node_count.max_nodes.reset();
  hints.nodes = largest_that_fits(search, on_exact_node_count, &Request::min_nodes);
  hints.may_backfill = has_room_on_planned_nodes(search, request);
  return hints;
}

}  // namespace cs
