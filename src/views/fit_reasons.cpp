#include "cluster_status/views/fit_reasons.h"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/refusal.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/cluster_text.h"

namespace cs::views {
namespace {

// It follows "3 nodes".
std::string_view obstacle_text(NodeObstacle obstacle) {
  switch (obstacle) {
    case NodeObstacle::Excluded:
      return "excluded";
    case NodeObstacle::NotFreeForExclusiveUse:
      return "not free for exclusive use";
    case NodeObstacle::OutOfService:
      return "out of service";
    case NodeObstacle::OutsideReservation:
      return "outside the reservation";
    case NodeObstacle::Planned:
      return "planned for a waiting job";
    case NodeObstacle::Reserved:
      return "reserved";
    case NodeObstacle::Completing:
      return "still cleaning up";
    case NodeObstacle::TooFewCpus:
      return "with too few free CPUs";
    case NodeObstacle::TooFewGpus:
      return "with too few idle GPUs";
    case NodeObstacle::TooLittleMemory:
      return "with too little free memory";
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

std::string no_room_text(const Refusal& refusal) {
  std::vector<std::string> causes;
  if (refusal.amount > 0) {
    causes.push_back(fmt::format("{} {} room for only part of it",
                                 format_count(refusal.amount, "node"),
                                 refusal.amount == 1 ? "has" : "have"));
  }
  for (const auto& [obstacle, count] : refusal.obstacles) {
    causes.push_back(fmt::format("{} {}", format_count(count, "node"), obstacle_text(obstacle)));
  }
  return causes.empty() ? "it has no nodes" : join(causes, ", ");
}

// "4 GPUs", "2 a100 GPUs" or "64G of memory".
std::string resource_amount_text(std::string_view name, int64_t amount) {
  if (name == resource::kMemory) return format_memory(amount) + " of memory";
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

std::string broken_limit_text(const Limit& limit) {
  const std::string holder = holder_text(limit.holder);
  if (limit.is_in_resource_minutes()) {
    return fmt::format("{} has too few {} minutes left ({})", holder, limit.resource, limit.left());
  }
  if (limit.scope == Limit::Scope::MinPerJob) {
    return fmt::format("{} wants at least {} a job", holder, cap_text(limit));
  }
  if (limit.scope == Limit::Scope::PerJob) {
    return fmt::format("{} is limited to {} a job", holder, cap_text(limit));
  }
  if (limit.scope == Limit::Scope::PerNode) {
    return fmt::format("{} is limited to {} a node", holder, cap_text(limit));
  }
  const std::string used =
      limit.resource == resource::kMemory ? format_memory(limit.used) : std::to_string(limit.used);
  return fmt::format("{} is limited to {}, with {} in use", holder, cap_text(limit), used);
}

std::string refusal_text(const Refusal& refusal, const SchedulerTerms& terms) {
  using Kind = Refusal::Kind;
  const std::string& name = refusal.name;
  switch (refusal.kind) {
    case Kind::NoSuchPartition:
      return "no such partition is visible to you";
    case Kind::NoGpus:
      return "it has no GPUs";
    case Kind::NoSuchGpuType:
      return fmt::format("it has no {} GPUs", name);
    case Kind::PartitionClosed:
      return "the partition is closed";
    case Kind::RootOnly:
      return "only root may submit here";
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
    case Kind::ReservationEndsFirst:
      return fmt::format("reservation {} ends before the job would", name);
    case Kind::TooLong:
      return fmt::format("its time limit is {}", format_clock(refusal.time));
    case Kind::TooManyNodes:
      return fmt::format("it allows at most {} a job", format_count(refusal.amount, "node"));
    case Kind::TooFewNodes:
      return fmt::format("it wants at least {} nodes a job", refusal.amount);
    case Kind::TooMuchMemory:
      return fmt::format("it allows at most {} of memory a node", format_memory(refusal.amount));
    case Kind::NoRoom:
      return no_room_text(refusal);
    case Kind::OverLimit:
      return broken_limit_text(refusal.limit);
  }
  return "";
}

std::string fits_with_flag(std::string_view flag_pattern, std::string_view value) {
  return "fits with " + fmt::format(fmt::runtime(flag_pattern), value);
}

std::string shorter_time_text(const ShorterTime& shorter, const SchedulerTerms& terms) {
  // Always with the hours, since "25:00" could be read as 25 hours.
  const seconds time = shorter.time;
  const std::string clock =
      time < 1h ? fmt::format("0:{:02}:{:02}", time / 1min, time.count() % 60) : format_clock(time);
  std::string text = fits_with_flag(terms.time_flag, clock);
  switch (shorter.cause) {
    case ShorterTime::Cause::InReservation:
      return text + ", in reservation " + shorter.reservation;
    case ShorterTime::Cause::BeforeReservation:
      return text + ", before reservation " + shorter.reservation;
    case ShorterTime::Cause::BeforeMaintenance:
      return text + ", before maintenance";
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
  if (hints.may_backfill) {
    texts.emplace_back("may backfill if short");
  }
  return texts;
}

}  // namespace

std::string rejection_text(const FitRejection& rejection, const Snapshot& snapshot,
                           const SchedulerTerms& terms) {
  std::vector<std::string> parts{refusal_text(rejection.refusal, terms)};
  append(parts, hint_texts(rejection.hints, terms));
  if (rejection.free_at) {
    const seconds wait = std::max(0s, *rejection.free_at - snapshot.now);
    parts.push_back(fmt::format("running jobs' limits free enough in {} ({})",
                                format_duration(wait), moment_text(*rejection.free_at, snapshot)));
  }
  return join(parts, "; ");
}

}  // namespace cs::views
