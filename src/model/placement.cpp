#include "placement.h"

#include <algorithm>
#include <functional>
#include <string_view>
#include <tuple>
#include <utility>

#include "cluster_status/model/availability.h"
#include "cluster_status/model/request.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "job_shape.h"

namespace cs {
namespace {

constexpr int64_t kNoMaximum = 1'000'000;

bool has_extra_resource(const Node& node, std::string_view name, int64_t amount) {
  const ExtraResource* extra = find_by_name(node.extras, name);
  if (extra == nullptr) return false;
  if (amount > extra->total - extra->used) return false;
  if (!extra->shares_gpu) return true;
  // How the shares in use lie on the cards is not always told, so only an idle card counts.
  return node.gpu_used() < node.gpu_total() && amount <= extra->total / node.gpu_total();
}

std::optional<int64_t> tasks_per_node_of(const Request& request) {
  if (request.tasks_per_node || !request.gpus_per_node || !request.gpus_per_task) {
    return request.tasks_per_node;
  }
  return std::max<int64_t>(1, *request.gpus_per_node / *request.gpus_per_task);
}

std::optional<int64_t> task_count_of(const Request& request) {
  if (request.tasks_per_gpu) return std::nullopt;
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

// Where the node lacks cards only because it keeps some back, why it does.
std::optional<NodeObstacle> cause_of_withholding(const NodeShare& share) {
  const Node& node = *share.node;
  if (share.gpus <= share.idle_gpus || share.gpus > node.gpu_total() - node.gpu_used()) {
    return std::nullopt;
  }
  if (node.gpus_withheld(BlockCause::Closed) > 0) return NodeObstacle::OutOfService;
  if (node.gpus_withheld(BlockCause::Reserved) > 0) return NodeObstacle::Reserved;
  if (node.gpus_withheld(BlockCause::Exclusive) > 0) return NodeObstacle::HeldExclusively;
  if (node.gpus_withheld(BlockCause::NoCpu) > 0) return NodeObstacle::TooFewCpus;
  if (node.gpus_withheld(BlockCause::Planned) > 0) return NodeObstacle::Planned;
  return std::nullopt;
}

class Placer {
 public:
  Placer(const Way& way, const PlacementTerms& terms)
      : way_(way),
        terms_(terms),
        snapshot_(way.snapshot),
        partition_(way.partition),
        request_(way.request),
        shape_(snapshot_, partition_, request_),
        tasks_(task_count_of(request_)),
        tasks_per_node_(tasks_per_node_of(request_)),
        allowed_(allowed_node_count()) {}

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

    Placement placement{.free_gpus = sum_over(usable, &NodeShare::idle_gpus)};
    for (const NodeShare& share : usable) {
      placement.usable.push_back(share.node);
    }
    const std::vector<NodeShare> chosen = choose_nodes(usable);
    if (chosen.empty()) {
      no_room.amount = count_of(usable);
      placement.refusal = std::move(no_room);
    }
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

  sys_seconds end() const { return terms_.start + way_.duration(); }

  int64_t gpus_for_tasks(int64_t tasks) const {
    return capped_product(tasks, request_.gpus_per_task.value_or(0));
  }

  bool is_wanted(const GpuGroup& group) const {
    return request_.gpu_type.empty() || group.type == request_.gpu_type;
  }

  // The least that the job takes on any node that it uses.
  NodeShare smallest_share(const Node& node) const {
    NodeShare share{
        .node = &node,
        .room = room_on(snapshot_, node, partition_, terms_.start, end(), way_.reservation)};
    for (const GpuGroup& group : node.gpu_groups) {
      if (request_.gpu_type.empty()) {
        share.idle_gpus += group.idle();
      } else if (is_wanted(group)) {
        share.idle_gpus += group.total - group.used_at_most;
      }
    }
    share.idle_gpus =
        std::max<int64_t>(0, share.idle_gpus - share.room.reserved_gpus - share.room.withheld_gpus);
    const bool takes_all = allowed_.most == 1;
    // Each node must have room for all the tasks of a node, even where the job has fewer.
    share.tasks = tasks_per_node_.value_or(takes_all ? tasks_.value_or(1) : 1);
    const int64_t least_gpus =
        takes_all ? request_.gpus.value_or(0) : std::min<int64_t>(1, request_.gpus.value_or(0));
    const int64_t per_node = request_.gpus_per_node.value_or(least_gpus);
    share.gpus = std::max(per_node, gpus_for_tasks(share.tasks));
    return share;
  }

  bool is_too_busy_for_exclusive_use(const Node& node) const {
    if (shape_.takes_whole_nodes()) return node.busy || node.gpu_used() > 0;
    return request_.one_user_per_node && node.busy && node.owner.empty();
  }

  std::optional<NodeObstacle> obstacle_to(const NodeShare& share) const {
    const Node& node = *share.node;
    if (std::ranges::binary_search(request_.excluded_nodes, node.name)) {
      return NodeObstacle::Excluded;
    }
    if (!features_match(request_.constraint, node.features).value_or(true)) {
      return NodeObstacle::LacksFeature;
    }
    for (const std::string& attribute : request_.attributes) {
      if (!contains(split(node.attributes, ','), attribute)) return NodeObstacle::LacksFeature;
    }
    const bool has_type = std::ranges::any_of(
        node.gpu_groups, [&](const GpuGroup& group) { return is_wanted(group); });
    if (request_.wants_gpus() && !has_type) return NodeObstacle::LacksGpuType;
    if (way_.whole_cards_only && node.has_mig_slices()) return NodeObstacle::HasMigSlices;

    if (!node.in_service) return NodeObstacle::OutOfService;
    if (share.room.block == BlockCause::Reserved) {
      return way_.reservation == nullptr ? NodeObstacle::Reserved
                                         : NodeObstacle::OutsideReservation;
    }
    if (share.room.block == BlockCause::Completing) return NodeObstacle::Completing;
    if (share.room.block || is_too_busy_for_exclusive_use(node)) {
      return NodeObstacle::NotFreeForExclusiveUse;
    }

    for (const auto& [name, amount] : request_.extras) {
      if (!has_extra_resource(node, name, amount)) return NodeObstacle::LacksExtraResource;
    }
    if (const auto shortage = shape_.shortage_on(share)) {
      return cause_of_withholding(share).value_or(*shortage);
    }
    if (is_kept_for_others(node)) return NodeObstacle::Planned;
    return std::nullopt;
  }

  bool is_kept_for_others(const Node& node) const {
    if (terms_.competition != nullptr && terms_.competition->holds_up(node)) return true;
    if (!snapshot_.queue.plans_known && terms_.heeds_planned_flag && node.planned) return true;
    const auto plan = way_.position.first_plan_on(node, terms_.start);
    return plan && snapshot_.site.backfill.round_down(*plan) < end();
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
    } else if (tasks_) {
      count.most = *tasks_;
    } else {
      // With no total, the tasks of one node are all that the job has.
      count.most =
          std::min(request_.gpus.value_or(1), request_.tasks_per_node.value_or(kNoMaximum));
    }

    std::optional<int64_t> exact;
    if (request_.gpus && request_.gpus_per_node) {
      exact = std::max<int64_t>(1, *request_.gpus / *request_.gpus_per_node);
    }
    if (tasks_ && tasks_per_node_ && !request_.min_nodes) {
      exact = divide_rounding_up(*tasks_, *tasks_per_node_);
    }
    const bool contradicts_nodes =
        exact && request_.min_nodes && (*exact < count.least || *exact > count.most);
    if (contradicts_nodes) return {.least = 1, .most = 0};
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

    const auto filled = [&](int64_t count) {
      std::vector<NodeShare> shares(usable.begin(), usable.begin() + count);
      if (!fill_shares(shares)) {
        shares.clear();
      }
      return shares;
    };
    // Each node takes at least one task and one GPU. Up to there, more nodes only help.
    int64_t too_few = allowed_.least;
    int64_t enough = std::min({allowed_.most, count_of(usable), tasks_.value_or(kNoMaximum),
                               request_.gpus.value_or(kNoMaximum)});
    if (enough < too_few) return {};
    std::vector<NodeShare> best = filled(too_few);
    if (!best.empty()) return best;
    best = filled(enough);
    while (!best.empty() && enough - too_few > 1) {
      const int64_t middle = (too_few + enough) / 2;
      if (auto shares = filled(middle); shares.empty()) {
        too_few = middle;
      } else {
        enough = middle;
        best = std::move(shares);
      }
    }
    return best;
  }

  // Grows the smallest shares until they hold all of the job's tasks and GPUs.
  bool fill_shares(std::vector<NodeShare>& shares) const {
    const int64_t missing_tasks = tasks_.value_or(0) - sum_over(shares, &NodeShare::tasks);
    if (missing_tasks > 0 && (tasks_per_node_ || !deal_out(shares, missing_tasks, Unit::Task))) {
      return false;
    }
    if (!request_.gpus) return true;
    const int64_t missing = *request_.gpus - sum_over(shares, &NodeShare::gpus);
    if (request_.gpus_per_node || request_.gpus_per_task) return missing <= 0;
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
      larger.gpus = std::max(larger.gpus, gpus_for_tasks(larger.tasks));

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
    const NodeGrant& grant =
        placement.grants.emplace_back(NodeGrant{.node = share.node,
                                                .cpus = shape_.cpus_on(share),
                                                .memory = shape_.memory_on(share),
                                                .gpus = gpus});
    add(resource::kNode, 1);
    add(resource::kCpu, grant.cpus);
    add(resource::kMemory, grant.memory);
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

  const Way& way_;
  const PlacementTerms& terms_;
  const Snapshot& snapshot_;
  const Partition& partition_;
  const Request& request_;
  JobShape shape_;
  // Each is empty where the request leaves it open.
  std::optional<int64_t> tasks_;
  std::optional<int64_t> tasks_per_node_;
  NodeCount allowed_;
};

}  // namespace

std::vector<std::string> Placement::node_names() const {
  std::vector<std::string> names;
  names.reserve(grants.size());
  for (const NodeGrant& grant : grants) {
    names.push_back(grant.node->name);
  }
  return names;
}

Placement place_on_nodes(const Way& way, const NodeList& nodes, const PlacementTerms& terms) {
  return Placer(way, terms).place(nodes);
}

}  // namespace cs
