#include "cluster_status/model/job_groups.h"

#include <algorithm>
#include <functional>
#include <optional>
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

// Jobs that share this are one group, if there are enough of them.
using Likeness = std::tuple<std::string_view, JobState, WaitCause>;

Likeness likeness_of(const Job& job) {
  return {job.name, job.state, is_over(job.state) ? WaitCause::Unknown : job.cause};
}

struct LikenessHash {
  size_t operator()(const Likeness& likeness) const {
    return std::hash<std::string_view>()(std::get<std::string_view>(likeness));
  }
};

struct AlikeJobs {
  size_t whole = 0;
  size_t folded = 0;
  /// That of their group, once they have one.
  std::optional<size_t> place;
};

using JobsByLikeness = std::unordered_map<Likeness, AlikeJobs, LikenessHash>;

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

bool is_too_old_to_show(const FoldedJob& job, const Snapshot& snapshot) {
  return is_over(job.state) && job.end <= snapshot.now - 24h;
}

void add_to_group(JobGroup& group, JobState state, size_t count) {
  group.folded_members += count;
  group.counts[state] += static_cast<int64_t>(count);
  group.is_many = true;
}

Likeness likeness_of(const FoldedJob& job, const FoldedJobs& all) {
  return {all.name_of(job), job.state, is_over(job.state) ? WaitCause::Unknown : job.cause};
}

void add_folded_groups(JobGroups& groups, JobState state, WaitCause cause, size_t alike) {
  const auto rows = static_cast<int64_t>(alike >= kFewestAlike ? 1 : alike);
  groups.folded[state] += rows;
  groups.alarms += needs_attention(concern_of(state, cause)) ? rows : 0;
}

// Adds the folded jobs to the counts of their whole likes, and the others as groups of their own.
// Each of those may have a name of its own, so they are sorted, which is faster than a map.
void count_folded_jobs(const Snapshot& snapshot, JobsByLikeness& alike, JobGroups& groups) {
  std::vector<std::tuple<size_t, JobState, WaitCause>> others;
  for (const FoldedJob& job : snapshot.folded_jobs.jobs) {
    if (job.key.is_task() || is_too_old_to_show(job, snapshot)) continue;
    const Likeness likeness = likeness_of(job, snapshot.folded_jobs);
    if (AlikeJobs* its_like = find_value(alike, likeness)) {
      ++its_like->folded;
    } else {
      others.emplace_back(LikenessHash()(likeness), job.state, std::get<WaitCause>(likeness));
    }
  }
  std::ranges::sort(others);
  for (size_t first = 0, next = 0; first < others.size(); first = next) {
    while (next < others.size() && others[next] == others[first]) {
      ++next;
    }
    const auto& [hash, state, cause] = others[first];
    add_folded_groups(groups, state, cause, next - first);
  }
}

void add_folded_members(const Snapshot& snapshot, const JobsByLikeness& alike, JobGroups& groups) {
  for (JobGroup& group : groups.listed) {
    for (const FoldedJob& task : snapshot.folded_jobs.tasks_of(group.first().array_id())) {
      if (!is_too_old_to_show(task, snapshot)) {
        add_to_group(group, task.state, 1);
      }
    }
  }
  for (const auto& [likeness, jobs] : alike) {
    if (jobs.folded == 0) continue;
    const auto& [name, state, cause] = likeness;
    if (jobs.place) {
      add_to_group(groups.listed[*jobs.place], state, jobs.folded);
    } else {
      add_folded_groups(groups, state, cause, jobs.folded);
    }
  }
}

}  // namespace

JobConcern concern_of(JobState state, WaitCause cause) {
  if (has_stopped(state)) {
    const bool went_well = is_one_of(
        state, {JobState::Completing, JobState::Completed, JobState::Cancelled, JobState::Gone});
    return went_well ? JobConcern::Done : JobConcern::Failed;
  }
  const bool is_stuck =
      never_starts(cause) || is_one_of(cause, {WaitCause::HeldByAdmin, WaitCause::LaunchFailed});
  return is_stuck ? JobConcern::NeverStarts : JobConcern::Waiting;
}

JobConcern concern_of(const Job& job) {
  if (job.state != JobState::Running) return concern_of(job.state, job.cause);
  // A job takes a while to load, and after that a single card may rest now and then.
  const bool all_rest = job.elapsed >= kShortJob && !job.gpus.empty() &&
                        std::ranges::all_of(job.gpus, &Card::is_idle);
  if (job.idle_gpus > 0 || all_rest) return JobConcern::IdleGpus;
  return is_near_limit(job) ? JobConcern::NearLimit : JobConcern::Running;
}

JobGroups group_jobs_for_display(const Snapshot& snapshot) {
  std::vector<const Job*> jobs;
  JobsByLikeness alike;
  for (const Job& job : snapshot.jobs) {
    if (has_stopped(job.state) && job.end.value_or(snapshot.now) <= snapshot.now - 24h) continue;
    jobs.push_back(&job);
    if (may_join_its_like(job)) {
      ++alike[likeness_of(job)].whole;
    }
  }
  std::ranges::stable_sort(jobs, {}, [](const Job* job) { return rank_of(*job); });

  JobGroups groups;
  count_folded_jobs(snapshot, alike, groups);

  // A group takes the place of its first member.
  std::map<std::string_view, size_t> of_array;
  for (const Job* job : jobs) {
    size_t place = groups.listed.size();
    if (job->is_array_task()) {
      place = of_array.try_emplace(job->array_id(), place).first->second;
    } else if (may_join_its_like(*job)) {
      AlikeJobs& its_like = alike[likeness_of(*job)];
      if (its_like.whole + its_like.folded >= kFewestAlike) {
        place = its_like.place.value_or(place);
        its_like.place = place;
      }
    }
    if (place == groups.listed.size()) {
      groups.listed.push_back({.id = std::string(first_non_empty({job->array_id(), job->id}))});
      groups.alarms += needs_attention(concern_of(*job)) ? 1 : 0;
    }
    JobGroup& group = groups.listed[place];
    group.members.push_back(job);
    group.counts[job->state] += job->tasks;
    group.is_many = group.members.size() > 1 || job->tasks > 1;
  }
  add_folded_members(snapshot, alike, groups);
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
