#include "cluster_status/model/holders.h"

#include <algorithm>
#include <functional>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "cluster_status/model/node.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/strings.h"
#include "preemption.h"

namespace cs {
namespace {

using CountsByType = std::map<std::string, int64_t>;

const GpuGroup* group_of_card(const Node& node, int64_t index) {
  for (const GpuGroup& group : node.gpu_groups) {
    if (contains(group.used_numbers, index)) return &group;
  }
  for (const GpuGroup& group : node.gpu_groups) {
    if (index < group.total) return &group;
    index -= group.total;
  }
  return nullptr;
}

std::vector<Holder> by_most_held(const std::map<std::string, Holder>& holders) {
  std::vector<Holder> list;
  list.reserve(holders.size());
  for (const auto& [name, holder] : holders) {
    list.push_back(holder);
    list.back().name = name;
  }
  std::ranges::stable_sort(list, std::greater(), [](const Holder& holder) {
    return std::pair(holder.cards.held, holder.cards.waiting);
  });
  return list;
}

class HoldingsCounter {
 public:
  explicit HoldingsCounter(const HoldingsInput& input)
      : input_(input), places_(list_gpu_places(input.snapshot, input.names)) {
    for (const Node& node : input.snapshot.nodes) {
      nodes_.emplace(node.name, &node);
    }
  }

  Holdings run() {
    list_types();
    std::unordered_map<std::string_view, const Job*> holding;
    for (const Job& job : input_.jobs) {
      if (job.amount(resource::kGpu).value_or(0) == 0) continue;
      if (job.state == JobState::Pending) {
        count_waiting(job);
      } else if (holds_resources(job.state)) {
        count_held(job);
        holding.emplace(job.id, &job);
      }
    }
    for (const MeasuredCard& measured : input_.measured) {
      if (const auto* job = find_value(holding, measured.job_id)) {
        count_measured(**job, measured);
      }
    }
    result_.users = by_most_held(users_);
    result_.accounts = by_most_held(accounts_);
    return std::move(result_);
  }

 private:
  bool is_wanted(const std::string& type) const {
    return input_.types.empty() || contains(input_.types, type);
  }

  void list_types() {
    for (const GpuPlace& place : places_) {
      if (is_wanted(place.name) && find_by_name(result_.types, place.name) == nullptr) {
        result_.types.push_back({.name = place.name});
      }
    }
    for (const Node& node : input_.snapshot.nodes) {
      for (const GpuGroup& group : node.gpu_groups) {
        TypeHoldings* type = find_by_name(result_.types, input_.names.of(node, group));
        if (type == nullptr) continue;
        // Jobs go on running on a node that drains.
        type->total += node.in_service ? group.total : group.used;
        type->used += group.used;
      }
    }
  }

  // Those of its user, its account and these types.
  std::vector<CardTally*> tallies_for(const Job& job, const std::vector<std::string>& types) {
    std::vector<CardTally*> tallies{&users_[job.user].cards, &accounts_[job.account].cards};
    for (const std::string& name : types) {
      if (TypeHoldings* type = find_by_name(result_.types, name)) {
        tallies.push_back(&type->cards);
      }
    }
    return tallies;
  }

  void count_waiting(const Job& job) {
    const std::vector<std::string> types = gpu_names_open_to(places_, job.partition, job.gpu_type);
    if (!input_.types.empty() &&
        std::ranges::none_of(types, [&](const std::string& type) { return is_wanted(type); }))
      return;
    const int64_t gpus = job.amount(resource::kGpu).value_or(0);
    for (CardTally* tally : tallies_for(job, types)) {
      tally->waiting += gpus * job.tasks;
      tally->competing += gpus * job.competing_tasks;
    }
  }

  NodeList nodes_of(const Job& job) const {
    NodeList nodes;
    for (const std::string& name : expand_hosts(job.nodes)) {
      if (const auto* node = find_value(nodes_, name)) {
        nodes.push_back(*node);
      }
    }
    return nodes;
  }

  // The job's own record tells the types where the site accounts for them. Otherwise its nodes do,
  // on which it is taken to lie evenly.
  CountsByType cards_by_type(const Job& job, const NodeList& nodes) const {
    const int64_t gpus = job.amount(resource::kGpu).value_or(0);
    CountsByType recorded;
    CountsByType by_nodes;
    for (size_t i = 0; i < nodes.size(); ++i) {
      std::vector<std::string> possible;
      for (const GpuGroup& group : nodes[i]->gpu_groups) {
        const std::string& name = input_.names.of(*nodes[i], group);
        if (const auto count = job.amount(typed_gpu_resource(group.type))) {
          recorded[name] = *count;
        }
        if (job.gpu_type.empty() || job.gpu_type == group.type) {
          add_unique(possible, name);
        }
      }
      const int64_t share = (gpus + static_cast<int64_t>(i)) / count_of(nodes);
      by_nodes[possible.size() == 1 ? possible.front() : ""] += share;
    }
    int64_t sum = 0;
    for (const auto& [name, count] : recorded) {
      sum += count;
    }
    if (sum == gpus) return recorded;
    return nodes.empty() ? CountsByType{{"", gpus}} : by_nodes;
  }

  bool is_preemptible(const Job& job, const NodeList& nodes) const {
    const Partition* partition = find_by_name(input_.snapshot.partitions, job.partition);
    if (partition == nullptr) return false;
    const Submitter submitter{.snapshot = input_.snapshot, .partition = *partition, .qos = job.qos};
    return std::ranges::any_of(
        nodes, [&](const Node* node) { return can_be_preempted(submitter, *node); });
  }

  void count_held(const Job& job) {
    const NodeList nodes = nodes_of(job);
    const bool preemptible = is_preemptible(job, nodes);
    for (const auto& [type, count] : cards_by_type(job, nodes)) {
      result_.of_unknown_type += type.empty() ? count : 0;
      if (!is_wanted(type) || count == 0) continue;
      users_[job.user].held_by_type[type] += count;
      accounts_[job.account].held_by_type[type] += count;
      for (CardTally* tally : tallies_for(job, {type})) {
        tally->held += count;
        tally->preemptible += preemptible ? count : 0;
        // A suspended job's clock stands still.
        if (job.end && job.limit > 0s && job.state != JobState::Suspended) {
          tally->ends[*job.end] += count;
        }
      }
    }
  }

  void count_measured(const Job& job, const MeasuredCard& measured) {
    const auto* node = find_value(nodes_, measured.card.node);
    if (node == nullptr) return;
    const GpuGroup* group = group_of_card(**node, measured.card.index);
    if (group == nullptr || !is_wanted(input_.names.of(**node, *group))) return;
    for (CardTally* tally : tallies_for(job, {input_.names.of(**node, *group)})) {
      tally->idle = tally->idle.value_or(0) + (measured.is_idle ? 1 : 0);
    }
  }

  const HoldingsInput& input_;
  std::vector<GpuPlace> places_;
  std::unordered_map<std::string_view, const Node*> nodes_;
  std::map<std::string, Holder> users_;
  std::map<std::string, Holder> accounts_;
  Holdings result_;
};

}  // namespace

Holdings count_holdings(const HoldingsInput& input) { return HoldingsCounter(input).run(); }

}  // namespace cs
