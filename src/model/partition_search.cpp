#include "partition_search.h"

#include <algorithm>
#include <cstdint>

#include "cluster_status/model/availability.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"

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

}  // namespace

std::vector<seconds> wall_time_caps(const std::vector<const Limit*>& limits) {
  std::vector<seconds> caps;
  for (const Limit* limit : limits) {
    if (limit->measure == Limit::Measure::WallMinutes) {
      caps.emplace_back(limit->cap * 1min);
    }
  }
  return caps;
}

FitVerdict PartitionSearch::judge(const Request& request) const {
  if (!partition_.open) return Refusal{.kind = Refusal::Kind::PartitionClosed};
  const Admission admission = admit(snapshot_, partition_, request.account, request.qos);
  if (!admission.is_granted()) return admission.refusal;
  if (admission.doubtful) return Refusal{.kind = Refusal::Kind::AccessUnknown};
  const auto spellings = gpu_spellings(request, nodes_);
  if (spellings.empty()) {
    return Refusal{.kind = Refusal::Kind::NoSuchGpuType, .name = request.gpu_type};
  }

  std::optional<FitVerdict> first_refusal;
  for (const Reservation* reservation : reservations_to_try(request)) {
    for (const AccountChoice& choice : admission.choices) {
      if (reservation != nullptr && !may_use_reservation(snapshot_, *reservation, choice)) continue;
      for (const GpuSpelling& spelling : spellings) {
        FitVerdict verdict = try_one_way(settle(request, choice, spelling, reservation), choice);
        if (std::holds_alternative<FitOption>(verdict)) return verdict;
        if (!first_refusal) {
          first_refusal = std::move(verdict);
        }
      }
    }
  }
  if (first_refusal) return *first_refusal;
  return Refusal{.kind = Refusal::Kind::ReservationUnusable, .name = request.reservation};
}

std::vector<const Reservation*> PartitionSearch::reservations_to_try(const Request& request) const {
  const bool names_one = !request.reservation.empty();
  std::vector<const Reservation*> reservations;
  if (!names_one) {
    reservations.push_back(nullptr);
  }
  for (const Reservation& reservation : snapshot_.reservations) {
    const bool wanted =
        names_one ? reservation.name == request.reservation : !reservation.maintenance;
    if (wanted && reservation.is_active_at(snapshot_.now)) {
      reservations.push_back(&reservation);
    }
  }
  return reservations;
}

SettledRequest PartitionSearch::settle(const Request& request, const AccountChoice& choice,
                                       const GpuSpelling& spelling,
                                       const Reservation* reservation) const {
  const auto caps = wall_time_caps(limits_for(snapshot_, partition_, choice));
  SettledRequest settled{.request = request,
                         .reservation = reservation,
                         .time_limit = effective_time_limit(request, partition_, caps),
                         .whole_cards_only = spelling.whole_cards_only,
                         .may_use_planned_nodes = planned_ == PlannedNodes::Use};

  Request& complete = settled.request;
  complete.partitions = {partition_.name};
  complete.gpu_type = spelling.type;
  if (!spelling.feature.empty()) {
    if (!complete.constraint.empty()) {
      complete.constraint += '&';
    }
    complete.constraint += spelling.feature;
  }
  complete.account = choice.must_name_account ? choice.account : "";
  complete.qos = choice.must_name_qos ? choice.qos : "";
  if (reservation != nullptr) {
    complete.reservation = reservation->name;
  }

  // With no time at all, the scheduler may give the job its QOS's longest, and then find that too
  // long for the partition.
  const bool time_is_open = !request.time && !partition_.default_time && partition_.max_time;
  if (time_is_open &&
      std::ranges::any_of(caps, [&](seconds cap) { return cap > partition_.max_time; })) {
    complete.time = settled.time_limit;
  }
  return settled;
}

std::optional<Refusal> PartitionSearch::broken_partition_rule(const SettledRequest& settled,
                                                              const AccountChoice& choice) const {
  const auto lasts_longer_than = [&](seconds time) {
    return !settled.time_limit || *settled.time_limit > time;
  };
  const Qos* qos = find_by_name(snapshot_.qos, choice.qos);
  const bool may_run_longer = qos != nullptr && qos->overrides_partition_time;
  if (partition_.max_time && !may_run_longer && lasts_longer_than(*partition_.max_time)) {
    return Refusal{.kind = Refusal::Kind::TooLong, .time = *partition_.max_time};
  }

  const std::optional<int64_t> nodes = settled.request.min_nodes;
  if (partition_.max_nodes && nodes.value_or(1) > *partition_.max_nodes) {
    return Refusal{.kind = Refusal::Kind::TooManyNodes, .amount = *partition_.max_nodes};
  }
  if (nodes && *nodes < partition_.min_nodes) {
    return Refusal{.kind = Refusal::Kind::TooFewNodes, .amount = partition_.min_nodes};
  }

  const Reservation* reservation = settled.reservation;
  if (partition_.needs_reservation && reservation == nullptr) {
    return Refusal{.kind = Refusal::Kind::NeedsReservation};
  }
  if (reservation != nullptr && lasts_longer_than(reservation->end - snapshot_.now)) {
    return Refusal{.kind = Refusal::Kind::ReservationEndsFirst, .name = reservation->name};
  }
  return std::nullopt;
}

FitVerdict PartitionSearch::try_one_way(const SettledRequest& settled,
                                        const AccountChoice& choice) const {
  if (const auto refusal = broken_partition_rule(settled, choice)) return *refusal;

  const Placement placement = place_on_nodes(snapshot_, partition_, nodes_, settled);
  if (placement.refusal) return *placement.refusal;

  const auto limits = limits_for(snapshot_, partition_, choice);
  if (const Limit* limit = first_broken_limit(limits, placement, settled.time_limit)) {
    return Refusal{.kind = Refusal::Kind::OverLimit, .limit = *limit};
  }
  const auto most_memory = defaults_for(snapshot_, partition_).max_mem_per_node;
  if (most_memory && amount_of(placement.most_per_node, resource::kMemory) > most_memory) {
    return Refusal{.kind = Refusal::Kind::TooMuchMemory, .amount = *most_memory};
  }

  return FitOption{.request = settled.request,
                   .nodes = placement.nodes,
                   .mig = placement.mig,
                   .preemptible = partition_.preemptible,
                   .free_gpus = placement.free_gpus,
                   .pending = partition_.pending};
}

}  // namespace cs
