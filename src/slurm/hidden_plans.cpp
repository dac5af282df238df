#include "hidden_plans.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/model/node.h"
#include "cluster_status/model/policy.h"
#include "cluster_status/model/queue.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"

namespace cs::slurm {
namespace {

bool something_ends_at(const Snapshot& snapshot, const Node& node, sys_seconds time) {
  const auto plan_ends = [&](size_t index) { return snapshot.queue.plans[index].end == time; };
  const auto reservation_ends = [&](size_t index) {
    return snapshot.reservations[index].end == time;
  };
  return std::ranges::any_of(node.plans, plan_ends) ||
         std::ranges::any_of(node.reservations, reservation_ends);
}

// By plan. One that follows another starts at a whole step of backfill's, and one that follows a
// running job at that job's own end.
std::vector<bool> find_unexplained_starts(const Snapshot& snapshot) {
  const Queue& queue = snapshot.queue;
  std::set<std::optional<sys_seconds>> running_ends;
  for (const RunningJob& job : queue.running) {
    running_ends.insert(job.end);
  }

  std::vector<bool> unexplained;
  unexplained.reserve(queue.plans.size());
  for (const Plan& plan : queue.plans) {
    unexplained.push_back(snapshot.site.backfill.round_down(plan.start) == plan.start &&
                          !running_ends.contains(plan.start));
  }
  for (const Node& node : snapshot.nodes) {
    for (const size_t index : node.plans) {
      unexplained[index] =
          unexplained[index] && !something_ends_at(snapshot, node, queue.plans[index].start);
    }
  }
  return unexplained;
}

bool is_free_of_plans(const Snapshot& snapshot, const Node& node, sys_seconds from,
                      sys_seconds until) {
  return std::ranges::none_of(node.plans, [&](size_t index) {
    const Plan& plan = snapshot.queue.plans[index];
    return plan.start < until && plan.end > from;
  });
}

bool waits_in_several_partitions(const Queue& queue, const Plan& plan) {
  return queue.origins[queue.waiting[plan.job].origin].partitions.size() > 1;
}

// When the last job ends that nothing can preempt.
sys_seconds when_node_is_clear(const Snapshot& snapshot, const Node& node) {
  const auto is_preemptible = [&](size_t index) {
    return snapshot.partitions[index].preemption == PreemptionMode::Evict;
  };
  sys_seconds time = snapshot.now;
  for (const size_t index : node.running) {
    const RunningJob& job = snapshot.queue.running[index];
    if (std::ranges::none_of(snapshot.queue.origins[job.origin].partitions, is_preemptible)) {
      time = std::max(time, job.end.value_or(snapshot.now + kEndlessJob));
    }
  }
  return time;
}

void add_plan(Queue& queue, Node& node, const Plan& plan) {
  node.plans.push_back(queue.plans.size());
  queue.plans.push_back(plan);
}

// Two plans cannot begin on one node at one moment. Where they seem to, squeue has joined the nodes
// of one partition's plan to the time at which a limit frees the job in another. The real plans are
// taken to follow each other from when the node is clear, unless other plans lie there.
void add_plans_behind_false_starts(Snapshot& snapshot, Node& node) {
  Queue& queue = snapshot.queue;
  std::map<sys_seconds, std::vector<Plan>> by_start;
  for (const size_t index : node.plans) {
    const Plan& plan = queue.plans[index];
    if (waits_in_several_partitions(queue, plan)) {
      by_start[plan.start].push_back(plan);
    }
  }
  for (const auto& [shown_start, plans] : by_start) {
    if (plans.size() < 2) continue;
    sys_seconds start = when_node_is_clear(snapshot, node);
    for (const Plan& plan : plans) {
      const sys_seconds end = snapshot.site.backfill.round_down(start + (plan.end - plan.start));
      const bool is_possible = start > snapshot.now && start < shown_start &&
                               is_free_of_plans(snapshot, node, start, std::min(end, shown_start));
      if (!is_possible) break;
      add_plan(queue, node, {.job = plan.job, .start = start, .end = end});
      start = end;
    }
  }
}

// The longest plan of one of those jobs that could lie on the node until `end`.
std::optional<Plan> plan_that_ends_at(const Snapshot& snapshot, const Node& node,
                                      const std::vector<Plan>& shown, sys_seconds end) {
  const Queue& queue = snapshot.queue;
  std::optional<Plan> longest;
  for (const Plan& plan : shown) {
    const std::vector<size_t>& partitions =
        queue.origins[queue.waiting[plan.job].origin].partitions;
    const bool may_use_node = std::ranges::any_of(
        partitions, [&](size_t index) { return contains(node.partitions, index); });
    const sys_seconds start = end - (plan.end - snapshot.site.backfill.round_down(plan.start));
    const bool is_longer = !longest || start < longest->start;
    if (may_use_node && is_longer && start > snapshot.now &&
        is_free_of_plans(snapshot, node, start, end)) {
      longest = Plan{.job = plan.job, .start = start, .end = end};
    }
  }
  return longest;
}

}  // namespace

void add_hidden_plans(Snapshot& snapshot) {
  constexpr size_t kMostJobsTried = 200;
  Queue& queue = snapshot.queue;
  std::vector<Plan> shown;
  for (const Plan& plan : queue.plans) {
    if (waits_in_several_partitions(queue, plan) && shown.size() < kMostJobsTried) {
      shown.push_back(plan);
    }
  }
  if (shown.empty() || !queue.running_known) return;

  const std::vector<bool> unexplained = find_unexplained_starts(snapshot);
  for (Node& node : snapshot.nodes) {
    for (const size_t index : std::vector<size_t>(node.plans)) {
      if (!unexplained[index]) continue;
      if (const auto plan = plan_that_ends_at(snapshot, node, shown, queue.plans[index].start)) {
        add_plan(queue, node, *plan);
      }
    }
    add_plans_behind_false_starts(snapshot, node);
  }
}

}  // namespace cs::slurm
