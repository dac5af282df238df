#include "way.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "cluster_status/text/collections.h"
#include "priority.h"

namespace cs {
namespace {

// Empty for no limit.
std::optional<seconds> effective_time_limit(const Request& request, const Partition& partition,
                                            const std::vector<seconds>& caps) {
  if (request.time == kUnlimited) return std::nullopt;
  if (request.time) return request.time;
  if (partition.default_time) return partition.default_time;

  // A job with no time of its own is cut to what the account or the QOS allows.
  std::optional<seconds> limit = partition.max_time;
  for (const seconds cap : caps) {
    limit = std::min(limit.value_or(cap), cap);
  }
  return limit;
}

// Null stands for running outside any reservation.
std::vector<const Reservation*> reservations_to_try(const Snapshot& snapshot,
                                                    const Request& request) {
  const bool names_one = !request.reservation.empty();
  std::vector<const Reservation*> reservations;
  if (!names_one) {
    reservations.push_back(nullptr);
  }
  for (const Reservation& reservation : snapshot.reservations) {
    const bool wanted =
        names_one ? reservation.name == request.reservation : !reservation.maintenance;
    if (wanted && (names_one || !request.queued) && reservation.is_active_at(snapshot.now)) {
      reservations.push_back(&reservation);
    }
  }
  return reservations;
}

void spell_gpus(Request& request, const GpuSpelling& spelling) {
  request.gpu_type = spelling.type;
  if (!spelling.feature.empty()) {
    if (!request.constraint.empty()) {
      request.constraint += '&';
    }
    request.constraint += spelling.feature;
  }
  append(request.excluded_nodes, spelling.excluded_nodes);
  std::ranges::sort(request.excluded_nodes);
}

// A waiting job keeps what it has gained by its age.
JobRank rank_in(const Snapshot& snapshot, const Partition& partition, const AccountChoice& choice,
                const Request& request, std::optional<seconds> time_limit) {
  const int64_t as_new = priority_of_new_job(snapshot, partition, choice, request, time_limit);
  if (!request.queued) return {.priority = as_new};
  const Partition& present = snapshot.partitions[request.queued->partition];
  const int64_t gained = request.queued->priority -
                         priority_of_new_job(snapshot, present, choice, request, time_limit);
  return {.priority = as_new + gained, .number = request.queued->number};
}

Way settle(const Snapshot& snapshot, const Partition& partition, Request request,
           const AccountChoice& choice, const GpuSpelling& spelling,
           const Reservation* reservation) {
  request.partitions = {partition.name};
  spell_gpus(request, spelling);
  request.account = choice.must_name_account ? choice.account : "";
  request.qos = choice.must_name_qos ? choice.qos : "";
  if (reservation != nullptr) {
    request.reservation = reservation->name;
  }

  auto limits = limits_for(snapshot, partition, choice);
  const auto caps = wall_time_caps(limits);
  const auto time_limit = effective_time_limit(request, partition, caps);
  // With no time at all, the scheduler may give the job its QOS's longest, and then find that too
  // long for the partition.
  const bool time_is_open = !request.time && !partition.default_time && partition.max_time;
  if (time_is_open &&
      std::ranges::any_of(caps, [&](seconds cap) { return cap > partition.max_time; })) {
    request.time = time_limit;
  }

  const JobRank rank = rank_in(snapshot, partition, choice, request, time_limit);
  return {.snapshot = snapshot,
          .partition = partition,
          .request = std::move(request),
          .choice = choice,
          .limits = std::move(limits),
          .reservation = reservation,
          .time_limit = time_limit,
          .whole_cards_only = spelling.whole_cards_only,
          .position = QueuePosition(snapshot, partition, choice, rank, reservation != nullptr)};
}

Refusal lack_of_gpus(const Request& request) {
  return {.kind = Refusal::Kind::NoSuchGpuType,
          .name = request.gpu_type,
          .amount = request.vram.value_or(0)};
}

}  // namespace

std::vector<seconds> wall_time_caps(const std::vector<const Limit*>& limits) {
  std::vector<seconds> caps;
  for (const Limit* limit : limits) {
    if (limit->measure == Limit::Measure::WallMinutes && limit->scope == Limit::Scope::PerJob) {
      caps.emplace_back(limit->cap * 1min);
    }
  }
  return caps;
}

Ways ways_to_submit(const Snapshot& snapshot, const Partition& partition, const Request& request,
                    const std::vector<GpuSpelling>& spellings) {
  if (spellings.empty()) return {.refusal = lack_of_gpus(request)};
  const Admission admission = admit(snapshot, partition, request.account, request.qos);
  if (!admission.is_granted()) return {.refusal = admission.refusal};
  if (!partition.open) return {.refusal = {.kind = Refusal::Kind::PartitionClosed}};
  if (admission.doubtful) return {.refusal = {.kind = Refusal::Kind::AccessUnknown}};

  Ways ways{.refusal = {.kind = Refusal::Kind::ReservationUnusable, .name = request.reservation}};
  for (const Reservation* reservation : reservations_to_try(snapshot, request)) {
    for (const AccountChoice& choice : admission.choices) {
      if (reservation != nullptr && !may_use_reservation(snapshot, *reservation, choice)) continue;
      for (const GpuSpelling& spelling : spellings) {
        ways.list.push_back(settle(snapshot, partition, request, choice, spelling, reservation));
      }
    }
  }
  return ways;
}

std::optional<Refusal> broken_partition_rule(const Way& way) {
  const Partition& partition = way.partition;
  const Qos* qos = find_by_name(way.snapshot.qos, way.choice.qos);
  const bool may_run_longer = qos != nullptr && qos->overrides_partition_time;
  if (partition.max_time && !may_run_longer &&
      (!way.time_limit || way.time_limit > partition.max_time)) {
    return Refusal{.kind = Refusal::Kind::TooLong, .time = *partition.max_time};
  }

  const std::optional<int64_t> array_size = way.snapshot.site.array_size;
  if (way.request.array_tasks && array_size && way.request.array_last_index >= *array_size) {
    return Refusal{.kind = Refusal::Kind::ArrayTooLarge, .amount = *array_size - 1};
  }

  const std::optional<int64_t> nodes = way.request.min_nodes;
  if (partition.max_nodes && nodes.value_or(1) > *partition.max_nodes) {
    return Refusal{.kind = Refusal::Kind::TooManyNodes, .amount = *partition.max_nodes};
  }
  if (nodes && *nodes < partition.min_nodes) {
    return Refusal{.kind = Refusal::Kind::TooFewNodes, .amount = partition.min_nodes};
  }
  if (partition.needs_reservation && way.reservation == nullptr) {
    return Refusal{.kind = Refusal::Kind::NeedsReservation};
  }
  return std::nullopt;
}

}  // namespace cs
