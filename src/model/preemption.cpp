#include "preemption.h"

#include <algorithm>
#include <set>

#include "cluster_status/model/policy.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "node_changes.h"

namespace cs {
namespace {

PreemptionMode mode_of_qos(const Snapshot& snapshot, const Qos* qos) {
  const PreemptionMode usual = snapshot.site.preemption.mode;
  return qos == nullptr ? usual : qos->preemption.value_or(usual);
}

bool is_evicted_by_rule(const Submitter& submitter, const JobOrigin& origin, const Qos* qos) {
  const Snapshot& snapshot = submitter.snapshot;
  if (snapshot.site.preemption.rule == PreemptionRule::ListedQos) {
    const Qos* own = find_by_name(snapshot.qos, submitter.qos);
    return own != nullptr && contains(own->preempts, origin.qos) &&
           mode_of_qos(snapshot, qos) == PreemptionMode::Evict;
  }
  if (origin.partitions.empty()) return false;
  const Partition& partition = snapshot.partitions[origin.partitions.front()];
  return partition.tier < submitter.partition.tier && partition.preemption == PreemptionMode::Evict;
}

Node without_jobs(Node node, const Queue& queue, const std::set<size_t>& jobs) {
  for (const size_t job : std::vector<size_t>(node.running)) {
    if (jobs.contains(job)) {
      release_job(node, queue, job);
    }
  }
  return node;
}

std::vector<Node> copies_without_jobs(const NodeList& nodes, const Queue& queue,
                                      const std::set<size_t>& jobs) {
  std::vector<Node> copies;
  copies.reserve(nodes.size());
  for (const Node* node : nodes) {
    copies.push_back(without_jobs(*node, queue, jobs));
  }
  return copies;
}

// Each once, in the order of the nodes.
std::vector<size_t> evictable_jobs_on(const Way& way, const NodeList& nodes) {
  std::vector<size_t> jobs;
  std::set<size_t> seen;
  for (const Node* node : nodes) {
    for (const size_t job : node->running) {
      if (can_evict(Submitter::of(way), way.snapshot.queue.running[job]) &&
          seen.insert(job).second) {
        jobs.push_back(job);
      }
    }
  }
  return jobs;
}

// The chosen nodes and a few more that have room, as they are now. The busiest comes first.
NodeList nodes_worth_comparing(const NodeList& nodes, const Placement& placement) {
  constexpr size_t kMostOthers = 32;
  std::set<std::string_view> names;
  for (size_t i = 0; i < std::min(placement.usable.size(), placement.grants.size() + kMostOthers);
       ++i) {
    names.insert(placement.usable[i]->name);
  }
  NodeList list = nodes;
  std::erase_if(list, [&](const Node* node) { return !names.contains(node->name); });
  std::ranges::stable_sort(list, {},
                           [](const Node* node) { return node->gpu_total() - node->gpu_used(); });
  return list;
}

}  // namespace

bool can_evict(const Submitter& submitter, const RunningJob& job) {
  const Snapshot& snapshot = submitter.snapshot;
  const PreemptionRules& rules = snapshot.site.preemption;
  const JobOrigin& origin = snapshot.queue.origins[job.origin];
  if (rules.rule == PreemptionRule::None || origin.reservation != submitter.reservation) {
    return false;
  }

  const Qos* qos = find_by_name(snapshot.qos, origin.qos);
  const seconds exempt_time =
      qos == nullptr ? rules.exempt_time : qos->exempt_time.value_or(rules.exempt_time);
  const bool is_exempt = exempt_time > 0s && snapshot.now - job.start < exempt_time;
  return !is_exempt && is_evicted_by_rule(submitter, origin, qos);
}

bool can_be_preempted(const Submitter& submitter, const Node& node) {
  const Snapshot& snapshot = submitter.snapshot;
  const PreemptionRule rule = snapshot.site.preemption.rule;
  if (rule == PreemptionRule::ListedQos) {
    const auto lists_it = [&](const Qos& qos) { return contains(qos.preempts, submitter.qos); };
    return mode_of_qos(snapshot, find_by_name(snapshot.qos, submitter.qos)) !=
               PreemptionMode::Never &&
           std::ranges::any_of(snapshot.qos, lists_it);
  }
  if (rule == PreemptionRule::None || submitter.partition.preemption == PreemptionMode::Never) {
    return false;
  }
  const auto is_higher = [&](size_t index) {
    return snapshot.partitions[index].tier > submitter.partition.tier;
  };
  return std::ranges::any_of(node.partitions, is_higher);
}

std::vector<Node> nodes_after_evictions(const Way& way, const NodeList& nodes) {
  const std::vector<size_t> victims = evictable_jobs_on(way, nodes);
  if (victims.empty()) return {};
  return copies_without_jobs(nodes, way.snapshot.queue, {victims.begin(), victims.end()});
}

// It begins with all of them evicted, and spares each that it can do without.
Evictions fewest_evictions(const Way& way, const NodeList& nodes, const Placement& placement) {
  const Queue& queue = way.snapshot.queue;
  const NodeList pool = nodes_worth_comparing(nodes, placement);
  const std::vector<size_t> in_order = evictable_jobs_on(way, pool);
  std::set<size_t> victims(in_order.begin(), in_order.end());

  std::vector<Node> copies = copies_without_jobs(pool, queue, victims);
  const auto update_nodes_of = [&](size_t job) {
    for (size_t i = 0; i < pool.size(); ++i) {
      if (contains(pool[i]->running, job)) {
        copies[i] = without_jobs(*pool[i], queue, victims);
      }
    }
  };

  Evictions evictions{.nodes = placement.node_names()};
  for (const size_t job : in_order) {
    victims.erase(job);
    update_nodes_of(job);
    const Placement smaller = place_on_nodes(way, list_of(copies), {.start = way.snapshot.now});
    if (smaller.refusal) {
      victims.insert(job);
      update_nodes_of(job);
    } else {
      evictions.nodes = smaller.node_names();
    }
  }
  evictions.jobs = count_of(victims);
  return evictions;
}

}  // namespace cs
