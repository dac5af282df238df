#include "placement.h"

#include <algorithm>
#include <chrono>
#include <functional>
#include <string_view>
#include <tuple>
#include <utility>

#include "cluster_status/model/availability.h"
#include "cluster_status/model/node.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "job_shape.h"

namespace cs {
namespace {

constexpr int64_t kNoMaximum = 1'000'000;
// How long a job without a time limit is taken to run.
constexpr seconds kEndless = days(365);

bool has_extra_resource(const Node& node, std::string_view name, int64_t amount) {
  const ExtraResource* extra = find_by_name(node.extras, name);
  if (extra == nullptr) return false;
  if (!extra->shares_gpu) return amount <= extra->total - extra->used;
  // How the shares in use lie on the cards is not always told, so only an idle card counts.
  return node.gpu_used() < node.gpu_total() && amount <= extra->total / node.gpu_total();
}

std::optional<int64_t> task_count_of(const Request& request) {
  if (!request.tasks && request.gpus && request.gpus_per_task) {
    return *request.gpus / *request.gpus_per_task;
  }
  return request.tasks;
}

int64_t sum_over(const std::vector<NodeShare>& shares, int64_t NodeShare::*field) {
  int64_t sum = 0;
  for (const NodeShare& share : shares) {
    sum += share.*field;
  }
  return sum;
}

class Placer {
 public:
  Placer(const Snapshot& snapshot, const Partition& partition, const SettledRequest& settled)
      : snapshot_(snapshot),
        partition_(partition),
        settled_(settled),
        request_(settled.request),
        shape_(snapshot, partition, request_),
        tasks_(task_count_of(request_)) {}

  Placement place(const NodeList& nodes) const {
    Refusal no_room{.kind = Refusal::Kind::NoRoom};
    std::vector<NodeShare> usable;
    for (const Node* node : nodes) {
      const NodeShare share = smallest_share(*node);
      if (const auto obstacle = obstacle_to(share)) {
        ++no_room.obstacles[*obstacle];
      } else {
        usable.push_back(share);
      }
    }
    std::ranges::stable_sort(usable, std::greater<>(),
                             [&](const NodeShare& share) { return rank_of(share); });

    const std::vector<NodeShare> chosen = choose_nodes(usable);
    if (chosen.empty()) {
      no_room.amount = count_of(usable);
      return {.refusal = std::move(no_room)};
    }
    Placement placement{.free_gpus = sum_over(usable, &NodeShare::idle_gpus)};
    for (const NodeShare& share : chosen) {
      add_share(placement, share);
    }
    return placement;
  }

 private:
  enum class Unit { Task, Gpu };

  struct NodeCount {
    int64_t least = 1;
    int64_t most = 1;
  };

  bool is_wanted(const GpuGroup& group) const {
    return request_.gpu_type.empty() || group.type == request_.gpu_type;
  }

  // The least that the job takes on any node that it uses.
  NodeShare smallest_share(const Node& node) const {
    const sys_seconds until = snapshot_.now + settled_.time_limit.value_or(kEndless);
    NodeShare share{.node = &node,
                    .room = room_on(snapshot_, node, partition_, until, settled_.reservation)};
    for (const GpuGroup& group : node.gpu_groups) {
      if (request_.gpu_type.empty()) {
        share.idle_gpus += group.idle();
      } else if (is_wanted(group)) {
        share.idle_gpus += group.total - group.used_at_most;
      }
    }
    share.tasks = tasks_ ? 1 : request_.tasks_per_node.value_or(1);
    const int64_t per_node = request_.gpus_per_node.value_or(request_.gpus ? 1 : 0);
    share.gpus =
        std::max(per_node, capped_product(share.tasks, request_.gpus_per_task.value_or(0)));
    return share;
  }

  bool is_too_busy_for_exclusive_use(const Node& node) const {
    if (shape_.takes_whole_nodes()) return node.busy || node.gpu_used() > 0;
    return request_.one_user_per_node && node.busy && node.owner.empty();
  }

  std::optional<NodeObstacle> obstacle_to(const NodeShare& share) const {
    const Node& node = *share.node;
    if (contains(request_.excluded_nodes, node.name)) return NodeObstacle::Excluded;
    if (!features_match(request_.constraint, node.features).value_or(true)) {
      return NodeObstacle::LacksFeature;
    }
    const bool has_type = std::ranges::any_of(
        node.gpu_groups, [&](const GpuGroup& group) { return is_wanted(group); });
    if (request_.wants_gpus() && !has_type) return NodeObstacle::LacksGpuType;
    if (settled_.whole_cards_only && node.has_mig_slices()) return NodeObstacle::HasMigSlices;

    if (!node.in_service) return NodeObstacle::OutOfService;
    if (share.room.block == BlockCause::Reserved) {
      return settled_.reservation == nullptr ? NodeObstacle::Reserved
                                             : NodeObstacle::OutsideReservation;
    }
    if (share.room.block == BlockCause::Completing) return NodeObstacle::Completing;
    if (share.room.block || is_too_busy_for_exclusive_use(node)) {
      return NodeObstacle::NotFreeForExclusiveUse;
    }

    for (const auto& [name, amount] : request_.extras) {
      if (!has_extra_resource(node, name, amount)) return NodeObstacle::LacksExtraResource;
    }
    if (const auto shortage = shape_.shortage_on(share)) return shortage;
    if (node.planned && !settled_.may_use_planned_nodes) return NodeObstacle::Planned;
    return std::nullopt;
  }

  // Required nodes come first, and then those that can take most of the job.
  std::tuple<bool, int64_t, int64_t> rank_of(const NodeShare& share) const {
    const bool gpus_can_spread = request_.gpus || request_.gpus_per_task;
    return {contains(request_.required_nodes, share.node->name),
            gpus_can_spread ? share.idle_gpus : 0, share.room.cpus};
  }

  NodeCount allowed_node_count() const {
    NodeCount count;
    count.least =
        std::max({int64_t{1}, request_.min_nodes.value_or(1), count_of(request_.required_nodes)});
    if (request_.min_nodes) {
      count.most = request_.max_nodes.value_or(count.least);
    } else {
      count.most = tasks_.value_or(request_.gpus.value_or(1));
    }

    std::optional<int64_t> exact;
    if (request_.gpus && request_.gpus_per_node) {
      exact = std::max<int64_t>(1, *request_.gpus / *request_.gpus_per_node);
    }
    if (tasks_ && request_.tasks_per_node && !request_.min_nodes) {
      exact = divide_rounding_up(*tasks_, *request_.tasks_per_node);
    }
    if (exact) {
      count = {.least = *exact, .most = *exact};
    }

    if (!request_.min_nodes) {
      count.least = std::max(count.least, partition_.min_nodes);
    }
    count.most =
        std::min(std::max(count.least, count.most), partition_.max_nodes.value_or(kNoMaximum));
    return count;
  }

  // The fewest of the best nodes that hold the whole job, or none.
  std::vector<NodeShare> choose_nodes(const std::vector<NodeShare>& usable) const {
    for (const std::string& name : request_.required_nodes) {
      if (std::ranges::none_of(usable,
                               [&](const NodeShare& share) { return share.node->name == name; })) {
        return {};
      }
    }

    const NodeCount allowed = allowed_node_count();
    const int64_t most = std::min(allowed.most, count_of(usable));
    int64_t count = allowed.least;
    while (count <= most) {
      std::vector<NodeShare> shares(usable.begin(), usable.begin() + count);
      if (fill_shares(shares)) return shares;
      if (count == most) break;
      // Past 64 nodes the count grows by a sixty-fourth, which keeps a hopeless search short.
      count = std::min(most, count + 1 + count / 64);
    }
    return {};
  }

  // Grows the smallest shares until they hold all of the job's tasks and GPUs.
  bool fill_shares(std::vector<NodeShare>& shares) const {
    if (tasks_ && !deal_out(shares, *tasks_ - sum_over(shares, &NodeShare::tasks), Unit::Task)) {
      return false;
    }
    if (!request_.gpus) return true;
    const int64_t missing = *request_.gpus - sum_over(shares, &NodeShare::gpus);
    if (request_.gpus_per_node || request_.gpus_per_task) return missing == 0;
    return deal_out(shares, missing, Unit::Gpu);
  }

  // Gives the shares one more unit in turn, until `missing` are placed.
  bool deal_out(std::vector<NodeShare>& shares, int64_t missing, Unit unit) const {
    bool grew = true;
    while (missing > 0 && grew) {
      grew = false;
      for (NodeShare& share : shares) {
        if (missing > 0 && try_to_grow(share, unit)) {
          grew = true;
          --missing;
        }
      }
    }
    return missing == 0;
  }

  bool try_to_grow(NodeShare& share, Unit unit) const {
    NodeShare larger = share;
    if (unit == Unit::Task) {
      ++larger.tasks;
      larger.gpus += request_.gpus_per_task.value_or(0);
      if (larger.tasks > request_.tasks_per_node.value_or(kNoMaximum)) return false;
    } else {
      ++larger.gpus;
    }
    if (shape_.shortage_on(larger)) return false;
    share = larger;
    return true;
  }

  void add_share(Placement& placement, const NodeShare& share) const {
    const auto add = [&](const std::string& name, int64_t amount) {
      placement.total[name] += amount;
      placement.most_per_node[name] = std::max(placement.most_per_node[name], amount);
    };
    const int64_t gpus = shape_.gpus_on(share);
    placement.nodes.push_back(share.node->name);
    add(resource::kNode, 1);
    add(resource::kCpu, shape_.cpus_on(share));
    add(resource::kMemory, shape_.memory_on(share));
    add(resource::kGpu, gpus);
    for (const auto& [name, amount] : request_.extras) {
      add(name, amount);
    }

    // An untyped request may be given any type, so it counts in full toward each.
    for (const GpuGroup& group : share.node->gpu_groups) {
      if (!shape_.takes_whole_nodes() && !is_wanted(group)) continue;
      const int64_t taken = std::min(gpus, group.idle());
      if (!group.type.empty()) {
        add(typed_gpu_resource(group.type), taken);
      }
      if (group.mig && taken > 0) {
        placement.mig = true;
      }
    }
  }

  const Snapshot& snapshot_;
  const Partition& partition_;
  const SettledRequest& settled_;
  const Request& request_;
  JobShape shape_;
  /// Empty where the request leaves the total open.
  std::optional<int64_t> tasks_;
};

int64_t amount_needed(const Limit& limit, const Placement& placement, int64_t job_minutes) {
  switch (limit.measure) {
    case Limit::Measure::WallMinutes:
      return job_minutes;
    case Limit::Measure::RunningJobs:
    case Limit::Measure::SubmittedJobs:
      return 1;
    case Limit::Measure::Resource:
      break;
  }
  const bool per_node = limit.scope == Limit::Scope::PerNode;
  return amount_of(per_node ? placement.most_per_node : placement.total, limit.resource)
      .value_or(0);
}

bool would_break(const Limit& limit, const Placement& placement, int64_t job_minutes) {
  int64_t needed = amount_needed(limit, placement, job_minutes);
  if (limit.scope == Limit::Scope::MinPerJob) return needed < limit.cap;
  if (needed == 0) return false;
  if (limit.is_in_resource_minutes()) {
    needed = capped_product(needed, job_minutes);
  }
  return limit.used + needed > limit.cap;
}

}  // namespace

Placement place_on_nodes(const Snapshot& snapshot, const Partition& partition,
                         const NodeList& nodes, const SettledRequest& settled) {
  return Placer(snapshot, partition, settled).place(nodes);
}

const Limit* first_broken_limit(const std::vector<const Limit*>& limits, const Placement& placement,
                                std::optional<seconds> time_limit) {
  const int64_t job_minutes = std::chrono::ceil<minutes>(time_limit.value_or(kEndless)).count();
  for (const Limit* limit : limits) {
    if (would_break(*limit, placement, job_minutes)) return limit;
  }
  return nullptr;
}

}  // namespace cs
