#include "cluster_status/model/job_groups.h"

#include <algorithm>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "cluster_status/model/node.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"

namespace cs {
namespace {

constexpr size_t kFewestAlike = 3;

// Jobs that share this are one group, if there are enough of them.
using Likeness = std::tuple<std::string_view, JobState, WaitCause>;

Likeness likeness_of(const Job& job) {
  return {job.name, job.state, is_over(job.state) ? WaitCause::Unknown : job.cause};
}

bool may_join_its_like(const Job& job) {
  return !job.is_array_task() && job.state != JobState::Running;
}

// Of those that have ended the latest comes first, and the others keep the scheduler's order.
auto rank_of(const Job& job) {
  const sys_seconds end =
      has_stopped(job.state) ? job.end.value_or(sys_seconds::max()) : sys_seconds();
  return std::pair(concern_of(job), -to_unix(end));
}

const GpuGroup* group_held_by(const Job& job, const Node& node) {
  if (node.gpu_groups.size() == 1) return &node.gpu_groups.front();
  const auto held = std::ranges::find_if(node.gpu_groups, [&](const GpuGroup& group) {
    return job.amount(typed_gpu_resource(group.type)) ||
           contains(split(job.gres_text, ':'), group.type);
  });
  return held == node.gpu_groups.end() ? nullptr : &*held;
}

}  // namespace

JobConcern concern_of(const Job& job) {
  if (has_stopped(job.state)) {
    const bool went_well = is_one_of(job.state, {JobState::Completing, JobState::Completed,
                                                 JobState::Cancelled, JobState::Gone});
    return went_well ? JobConcern::Done : JobConcern::Failed;
  }
  if (job.state != JobState::Running) {
    const bool is_stuck = never_starts(job.cause) ||
                          is_one_of(job.cause, {WaitCause::HeldByAdmin, WaitCause::LaunchFailed});
    return is_stuck ? JobConcern::NeverStarts : JobConcern::Waiting;
  }
  // A job takes a while to load, and after that a single card may rest now and then.
  const bool all_rest = job.elapsed >= kShortJob && !job.gpus.empty() &&
                        std::ranges::all_of(job.gpus, &Card::is_idle);
  if (job.idle_gpus > 0 || all_rest) return JobConcern::IdleGpus;
  return is_near_limit(job) ? JobConcern::NearLimit : JobConcern::Running;
}

std::vector<JobGroup> group_jobs_for_display(const Snapshot& snapshot) {
  std::vector<const Job*> jobs;
  std::map<Likeness, size_t> alike;
  for (const Job& job : snapshot.jobs) {
    if (has_stopped(job.state) && job.end.value_or(snapshot.now) <= snapshot.now - 24h) continue;
    jobs.push_back(&job);
    if (may_join_its_like(job)) {
      ++alike[likeness_of(job)];
    }
  }
  std::ranges::stable_sort(jobs, {}, [](const Job* job) { return rank_of(*job); });

  // A group takes the place of its first member.
  std::vector<JobGroup> groups;
  std::map<std::string_view, size_t> of_array;
  std::map<Likeness, size_t> of_likeness;
  for (const Job* job : jobs) {
    size_t place = groups.size();
    if (job->is_array_task()) {
      place = of_array.try_emplace(job->array_id(), place).first->second;
    } else if (may_join_its_like(*job) && alike[likeness_of(*job)] >= kFewestAlike) {
      place = of_likeness.try_emplace(likeness_of(*job), place).first->second;
    }
    if (place == groups.size()) {
      groups.push_back({.id = std::string(first_non_empty({job->array_id(), job->id}))});
    }
    JobGroup& group = groups[place];
    group.members.push_back(job);
    group.counts[job->state] += job->tasks;
    group.is_many = group.members.size() > 1 || job->tasks > 1;
  }
  return groups;
}

std::map<const Job*, const GpuModel*> gpu_models_of(const std::vector<const Job*>& jobs,
                                                    const Snapshot& snapshot) {
  std::unordered_map<std::string, std::vector<const Job*>> by_first_node;
  for (const Job* job : jobs) {
    if (const std::vector<std::string> nodes = expand_hosts(job->nodes); !nodes.empty()) {
      by_first_node[nodes.front()].push_back(job);
    }
  }

  std::map<const Job*, const GpuModel*> models;
  if (by_first_node.empty()) return models;
  for (const Node& node : snapshot.nodes) {
    const auto* jobs_here = find_value(by_first_node, node.name);
    if (jobs_here == nullptr) continue;
    for (const Job* job : *jobs_here) {
      if (const GpuGroup* group = group_held_by(*job, node)) {
        models[job] = &snapshot.model_of(*group);
      }
    }
  }
  return models;
}

}  // namespace cs
