#include "cluster_status/views/fit_reasons.h"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/policy.h"
#include "cluster_status/model/refusal.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/cluster_text.h"
#include "fit_options.h"

namespace cs::views {
namespace {

// It follows "3 nodes". With `never`, it is about the empty node.
std::string_view obstacle_text(NodeObstacle obstacle, bool never) {
  switch (obstacle) {
    case NodeObstacle::Excluded:
      return "excluded";
    case NodeObstacle::NotFreeForExclusiveUse:
      return "not free for exclusive use";
    case NodeObstacle::HeldExclusively:
      return "held exclusively by a job";
    case NodeObstacle::OutOfService:
      return "out of service";
    case NodeObstacle::OutsideReservation:
      return "outside the reservation";
    case NodeObstacle::Planned:
      return "planned for a waiting job";
    case NodeObstacle::Reserved:
      return "reserved before it would end";
    case NodeObstacle::Completing:
      return "still cleaning up";
    case NodeObstacle::TooFewCpus:
      return never ? "with too few CPUs for it" : "with too few free CPUs";
    case NodeObstacle::TooFewGpus:
      return never ? "with too few GPUs" : "with too few idle GPUs";
    case NodeObstacle::TooLittleMemory:
      return never ? "with too little memory" : "with too little free memory";
    case NodeObstacle::HasMigSlices:
      return "with MIG slices";
    case NodeObstacle::LacksGpuType:
      return "without such GPUs";
    case NodeObstacle::LacksFeature:
      return "without the feature";
    case NodeObstacle::LacksExtraResource:
      return "without the other GRES";
  }
  return "";
}

// These only say that the request is for other nodes.
bool is_by_choice(NodeObstacle obstacle) {
  return is_one_of(
      obstacle, {NodeObstacle::Excluded, NodeObstacle::LacksGpuType, NodeObstacle::LacksFeature});
}

std::string no_room_text(const Refusal& refusal, bool never) {
  std::vector<std::string> causes;
  if (refusal.amount > 0) {
    causes.push_back(fmt::format("{} {} room for only part of it",
                                 format_count(refusal.amount, "node"),
                                 refusal.amount == 1 ? "has" : "have"));
  }
  const bool only_by_choice =
      refusal.amount == 0 && std::ranges::all_of(refusal.obstacles, [](const auto& entry) {
        return is_by_choice(entry.first);
      });
  for (const auto& [obstacle, count] : refusal.obstacles) {
    if (is_by_choice(obstacle) && !only_by_choice) continue;
    causes.push_back(
        fmt::format("{} {}", format_count(count, "node"), obstacle_text(obstacle, never)));
  }
  return causes.empty() ? "it has no nodes" : join(causes, ", ");
}

// "4 GPUs", "2 a100 GPUs" or "64G of memory".
std::string resource_amount_text(std::string_view name, int64_t amount) {
  if (name == resource::kMemory) return format_memory(amount) + " of memory";
  if (name == resource::kBilling) return format_count(amount, "billing unit");
  if (name == resource::kCpu) return format_count(amount, "CPU");
  if (name == resource::kNode) return format_count(amount, "node");
  if (name == resource::kGpu) return format_count(amount, "GPU");
  if (std::string_view type = name; consume_prefix(type, typed_gpu_resource(""))) {
    return format_count(amount, fmt::format("{} GPU", type));
  }
  return fmt::format("{} {}", amount, name);
}

std::string cap_text(const Limit& limit) {
  switch (limit.measure) {
    case Limit::Measure::WallMinutes:
      return format_clock(limit.cap * 1min);
    case Limit::Measure::RunningJobs:
      return format_count(limit.cap, "running job");
    case Limit::Measure::SubmittedJobs:
      return format_count(limit.cap, "submitted job");
    case Limit::Measure::Resource:
      break;
  }
  return resource_amount_text(limit.resource, limit.cap);
}

std::string lacking_minutes_text(const Limit& limit, int64_t needed) {
  const std::string holder = holder_text(limit.holder);
  const std::string unit =
      limit.measure == Limit::Measure::WallMinutes
          ? "minutes"
          : fmt::format("{} minutes", limit.resource == resource::kGpu ? "GPU" : limit.resource);
  if (limit.scope == Limit::Scope::Budget) {
    return fmt::format("the budget of {} has {} {} left, and it needs {}", holder,
                       std::max<int64_t>(0, limit.left() - limit.promised), unit, needed);
  }
  if (limit.scope == Limit::Scope::JobMinutes) {
    return fmt::format("{} is limited to {} {} a job, and it needs {}", holder, limit.cap, unit,
                       needed);
  }
  return fmt::format("{} is limited to {} {} in running jobs, with {} in use, and it needs {}",
                     holder, limit.cap, unit, limit.used, needed);
}

std::string passed_over_text(const BackfillCap& cap) {
  switch (cap.kind) {
    case BackfillCap::Kind::NoBackfill:
      return "jobs ahead wait for these nodes, and this site does not backfill";
    case BackfillCap::Kind::User:
      return fmt::format(
          "it has room, but backfill tries only {} of your waiting jobs, and they come first",
          cap.jobs);
    case BackfillCap::Kind::Partition:
      return fmt::format("it has room, but backfill tries only the first {} that wait here",
                         cap.jobs);
    case BackfillCap::Kind::AllJobs:
      break;
  }
  return fmt::format("it has room, but backfill tries only the first {} waiting jobs", cap.jobs);
}

std::string lacking_gpus_text(const Refusal& refusal) {
  const std::string cards = refusal.name.empty() ? "GPUs" : refusal.name + " GPUs";
  if (refusal.amount == 0) return "it has no " + cards;
  return fmt::format("it has no {} that are known to have {} of memory", cards,
                     format_memory(refusal.amount));
}

std::string broken_limit_text(const Limit& limit, int64_t needed) {
  if (limit.is_in_resource_minutes() || limit.scope == Limit::Scope::Budget) {
    return lacking_minutes_text(limit, needed);
  }
  const std::string holder = holder_text(limit.holder);
  if (limit.scope == Limit::Scope::MinPerJob) {
    return fmt::format("{} wants at least {} a job", holder, cap_text(limit));
  }
  if (limit.scope == Limit::Scope::PerJob) {
    return fmt::format("{} is limited to {} a job", holder, cap_text(limit));
  }
  if (limit.scope == Limit::Scope::PerNode) {
    return fmt::format("{} is limited to {} a node", holder, cap_text(limit));
  }
  if (needed > limit.cap) {
    const std::string amount =
        limit.resource == resource::kMemory ? format_memory(needed) : std::to_string(needed);
    return fmt::format("{} is limited to {}, and it needs {}", holder, cap_text(limit), amount);
  }
  const std::string used =
      limit.resource == resource::kMemory ? format_memory(limit.used) : std::to_string(limit.used);
  return fmt::format("{} is limited to {}, with {} in use", holder, cap_text(limit), used);
}

std::string fits_with_flag(std::string_view flag_pattern, std::string_view value) {
  return "fits with " + fmt::format(fmt::runtime(flag_pattern), value);
}

std::string shorter_time_text(const ShorterTime& shorter, const SchedulerTerms& terms) {
  std::string text = fits_with_flag(terms.time_flag, format_clock_with_hours(shorter.time));
  switch (shorter.cause) {
    case ShorterTime::Cause::BeforeReservation:
      return text + ", before reservation " + shorter.reservation;
    case ShorterTime::Cause::BeforeMaintenance:
      return text + ", before maintenance";
    case ShorterTime::Cause::BeforePlan:
    case ShorterTime::Cause::TimeLimit:
      break;
  }
  return text;
}

std::vector<std::string> hint_texts(const FitHints& hints, const SchedulerTerms& terms) {
  std::vector<std::string> texts;
  if (hints.time) {
    texts.push_back(shorter_time_text(*hints.time, terms));
  }
  if (hints.gpus) {
    std::string text = hints.gpus == 1 ? "1 GPU fits" : fmt::format("{} GPUs fit", *hints.gpus);
    if (hints.gpus_are_per_node) {
      text += " on each node";
    }
    texts.push_back(std::move(text));
  }
  if (hints.cpus_per_task) {
    texts.push_back(fits_with_flag(terms.cpus_flag, std::to_string(*hints.cpus_per_task)));
  }
  if (hints.mem) {
    texts.push_back(fits_with_flag(terms.memory_flag, std::to_string(*hints.mem)));
  }
  if (hints.nodes) {
    texts.push_back(fits_with_flag(terms.nodes_flag, std::to_string(*hints.nodes)));
  }

  return texts;
}

}  // namespace

std::string refusal_text(const Refusal& refusal, bool never, const SchedulerTerms& terms) {
  using Kind = Refusal::Kind;
  const std::string& name = refusal.name;
  switch (refusal.kind) {
    case Kind::NoSuchPartition:
      return "no such partition is visible to you";
    case Kind::NoNodes:
      return "none of its nodes is shown";
    case Kind::OnlySlices:
      return "it has only MIG slices; name the partition or the slice to ask for several";
    case Kind::NoGpus:
      return "it has no GPUs";
    case Kind::NoSuchGpuType:
      return lacking_gpus_text(refusal);
    case Kind::NoSuchNode:
      return fmt::format("the cluster has no node {}", name);
    case Kind::LacksNode:
      return fmt::format("node {} is not in it", name);
    case Kind::PartitionClosed:
      return "the partition is closed";
    case Kind::RootOnly:
      return "only root may submit here";
    case Kind::NotOnAccessList:
      return "it does not admit you";
    case Kind::OnlyForGroups:
      return fmt::format("only for group {}", name);
    case Kind::NoAccountAtAll:
      return "you have no account on this cluster";
    case Kind::NoAccountCoversIt:
      return "none of your accounts covers it";
    case Kind::NoSuchAccount:
      return fmt::format("you have no account {} here", name);
    case Kind::ClosedToAccount:
      return fmt::format("closed to account {}", name);
    case Kind::QosNotYours:
      return fmt::format("you may not use QOS {}", name);
    case Kind::ClosedToQos:
      return fmt::format("closed to QOS {}", name);
    case Kind::ClosedToEveryQos:
      return "closed to every QOS that you have";
    case Kind::AccessUnknown:
      return fmt::format(
          "it admits only some accounts or QOS, and yours are unknown: name them with {}",
          terms.account_and_qos_flags);
    case Kind::NeedsReservation:
      return "it takes jobs only in a reservation";
    case Kind::ReservationUnusable:
      return fmt::format("reservation {} is not active here, or not for you", name);

    case Kind::TooLong:
      return fmt::format("its time limit is {}", format_clock(refusal.time));
    case Kind::ArrayTooLarge:
      return fmt::format("an array's indices go up to {} here", refusal.amount);
    case Kind::TooManyNodes:
      return fmt::format("it allows at most {} a job", format_count(refusal.amount, "node"));
    case Kind::TooFewNodes:
      return fmt::format("it wants at least {} a job", format_count(refusal.amount, "node"));
    case Kind::TooMuchMemory:
      return fmt::format("it allows at most {} of memory a node", format_memory(refusal.amount));
    case Kind::NoRoom:
      return no_room_text(refusal, never);
    case Kind::PassedOver:
      return passed_over_text(refusal.backfill);
    case Kind::OverLimit:
      return broken_limit_text(refusal.limit, refusal.amount);
    case Kind::RefusedBySite:
      return fmt::format("{} refuses it: {}", terms.submit, name);
  }
  return "";
}

std::string rejection_text(const FitRejection& rejection, const Snapshot& snapshot,
                           const SchedulerTerms& terms, Hints hints) {
  std::vector<std::string> parts{refusal_text(rejection.refusal, rejection.never, terms)};
  if (rejection.queued && rejection.queued->later) {
    parts.front().insert(0, estimate_text(*rejection.queued->later, snapshot) + ": ");
  }
  if (hints == Hints::Shown) {
    append(parts, hint_texts(rejection.hints, terms));
  }
  if (rejection.hints.may_backfill) {
    parts.emplace_back("may backfill if short");
  }
  return join(parts, "; ");
}

}  // namespace cs::views
