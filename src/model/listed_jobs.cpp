#include "cluster_status/model/listed_jobs.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "cluster_status/model/node.h"
#include "cluster_status/model/queue.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs {
namespace {

class QueueFiller {
 public:
  explicit QueueFiller(Snapshot& snapshot) : snapshot_(snapshot), nodes_(nodes_by_name(snapshot)) {}

  void add(const Job& job) {
    if (job.state == JobState::Running) {
      add_running(job);
    } else if (job.competing_tasks > 0) {
      add_waiting(job);
    }
  }

 private:
  void add_running(const Job& job) {
    const int64_t node_count = add_to_nodes(job.nodes, &Node::running, queue_.running.size());
    if (node_count == 0) return;
    queue_.running.push_back({.id = job.id,
                              .origin = origin_of(job),
                              .start = job.start.value_or(snapshot_.now),
                              .end = job.end,
                              .nodes = node_count,
                              .cpus = job.amount(resource::kCpu).value_or(0),
                              .memory = job.amount(resource::kMemory).value_or(0),
                              .gpus = job.amount(resource::kGpu).value_or(0),
                              .gpu_type = job.gpu_type});
  }

  void add_waiting(const Job& job) {
    WaitingJob waiting{.number = leading_number_of(job.id),
                       .origin = origin_of(job),
                       .priority = 1,
                       .tasks = job.competing_tasks,
                       .gpus = job.amount(resource::kGpu).value_or(0)};
    if (waiting.gpus > 0) {
      const auto [place, is_new] =
          demands_.try_emplace({waiting.origin, job.gpu_type}, queue_.demand.size());
      if (is_new) {
        queue_.demand.push_back({.origin = waiting.origin, .gpu_type = job.gpu_type});
      }
      waiting.demand = place->second;
      int64_t& gpus = queue_.demand[place->second].gpus;
      gpus = std::min(kLargestCount, gpus + waiting.tasks * waiting.gpus);
    }

    if (job.start && add_to_nodes(job.planned_nodes, &Node::plans, queue_.plans.size()) > 0) {
      const seconds duration = job.limit > 0s ? job.limit.value_or(0s) : kEndlessJob;
      queue_.plans.push_back({.job = queue_.waiting.size(),
                              .start = *job.start,
                              .end = std::max(*job.start, snapshot_.now) + duration});
    }
    queue_.waiting.push_back(waiting);
  }

  size_t origin_of(const Job& job) {
    const auto [place, is_new] =
        origins_.try_emplace({job.user, job.partition}, queue_.origins.size());
    if (is_new) {
      JobOrigin& origin = queue_.origins.emplace_back(JobOrigin{.user = job.user});
      if (const Partition* partition = find_by_name(snapshot_.partitions, job.partition)) {
        origin.partitions.push_back(snapshot_.index_of(*partition));
      }
    }
    return place->second;
  }

  // Returns how many of the names are those of nodes.
  int64_t add_to_nodes(std::string_view names, std::vector<size_t> Node::*list, size_t index) {
    int64_t count = 0;
    while (!names.empty()) {
      if (Node* const* node = find_value(nodes_, take_until(names, ','))) {
        ((*node)->*list).push_back(index);
        ++count;
      }
    }
    return count;
  }

  Snapshot& snapshot_;
  Queue& queue_ = snapshot_.queue;
  NodesByName nodes_;
  // Places in the queue's lists: by user and partition, and by origin and type.
  std::map<std::pair<std::string_view, std::string_view>, size_t> origins_;
  std::map<std::pair<size_t, std::string_view>, size_t> demands_;
};

// Empty where the job could have others too.
std::vector<int64_t> certain_cards(const Node& node, int64_t count) {
  if (count == count_of(node.used_cards)) return node.used_cards;
  std::vector<int64_t> all;
  for (int64_t index = 0; count == node.gpu_total() && index < count; ++index) {
    all.push_back(index);
  }
  return all;
}

int64_t own_use_of(const Limit& limit, const std::vector<Job>& jobs) {
  int64_t use = 0;
  for (const Job& job : jobs) {
    const std::string& partition = limit.holder.partition;
    if (has_stopped(job.state) || (!partition.empty() && job.partition != partition)) continue;
    if (limit.measure == Limit::Measure::SubmittedJobs) {
      use += job.tasks;
    } else if (job.state == JobState::Running) {
      const bool counts_jobs = limit.measure == Limit::Measure::RunningJobs;
      use += counts_jobs ? 1 : job.amount(limit.resource).value_or(0);
    }
  }
  return use;
}

}  // namespace

NodesByName nodes_by_name(Snapshot& snapshot) {
  NodesByName nodes;
  for (Node& node : snapshot.nodes) {
    nodes.emplace(node.name, &node);
  }
  return nodes;
}

void count_tasks_in(Partition& partition, JobState state, int64_t tasks, bool are_own) {
  if (has_stopped(state)) return;
  partition.running += state == JobState::Running ? tasks : 0;
  partition.pending += state == JobState::Pending ? tasks : 0;
  partition.mine += are_own ? tasks : 0;
}

void count_competing_tasks(Job& job) {
  const bool has_plan = !job.planned_nodes.empty() && job.start;
  if (job.state == JobState::Pending && standing_of(job.cause, has_plan) == Standing::Competing) {
    job.competing_tasks = std::min(job.tasks, array_throttle(job).value_or(job.tasks));
  }
}

void fill_queue_from_jobs(Snapshot& snapshot, bool all_jobs_were_read) {
  snapshot.site.backfill = {.window = kEndlessJob,
                            .resolution = 1s,
                            .doubles_its_steps = false,
                            .most_jobs = kLargestCount};
  snapshot.queue.running_known = all_jobs_were_read && !snapshot.site.hides_jobs;
  QueueFiller filler(snapshot);
  for (const Job& job : all_jobs_were_read ? snapshot.all_jobs : snapshot.jobs) {
    filler.add(job);
  }
  if (!snapshot.queue.running_known) return;

  for (Partition& partition : snapshot.partitions) {
    partition.competing = 0;
  }
  for (const WaitingJob& job : snapshot.queue.waiting) {
    for (const size_t index : snapshot.queue.origins[job.origin].partitions) {
      std::optional<int64_t>& competing = snapshot.partitions[index].competing;
      competing = competing.value_or(0) + job.tasks;
    }
  }
}

void name_certain_cards(Snapshot& snapshot) {
  if (snapshot.all_jobs.empty()) return;
  const NodesByName nodes = nodes_by_name(snapshot);
  for (Job& job : snapshot.all_jobs) {
    std::erase_if(job.cards_by_node, [&](const auto& share) {
      const auto& [name, count] = share;
      Node* const* node = find_value(nodes, name);
      if (node == nullptr) return false;
      const std::vector<int64_t> indices = certain_cards(**node, count);
      for (const int64_t index : indices) {
        job.held_cards.push_back({.node = name, .index = index});
      }
      return !indices.empty();
    });
  }
}

void count_own_use_of_partitions(Snapshot& snapshot) {
  for (Partition& partition : snapshot.partitions) {
    for (Limit& limit : partition.limits) {
      if (limit.scope == Limit::Scope::PerUser) {
        limit.used = own_use_of(limit, snapshot.jobs);
      }
    }
  }
}

}  // namespace cs
