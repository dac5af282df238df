// Adds to a snapshot what the scheduler has forgotten.

#include "remembered_jobs.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "cluster_status/model/changes.h"
#include "cluster_status/model/folded_jobs.h"
#include "cluster_status/model/own_jobs.h"
#include "cluster_status/text/collections.h"
#include "folded_cursor.h"

namespace cs {
namespace {

void add_whole_jobs(const JobMemory& memory, Snapshot& snapshot) {
  std::set<const TrackedJob*> present;
  for (Job& job : snapshot.jobs) {
    const TrackedJob* tracked = find_value(memory.jobs, job.id);
    if (tracked == nullptr) continue;
    present.insert(tracked);
    add_remembered_facts(tracked->job, job);
    if (!job.gpus.empty()) {
      job.idle_gpus = tracked->job.idle_gpus;
    }
  }

  std::vector<JobKey> unfolded;
  for (const auto& [id, tracked] : memory.jobs) {
    if (!is_over(tracked.job.state) || present.contains(&tracked)) continue;
    if (const FoldedJob* folded = snapshot.folded_jobs.find(key_of(id))) {
      if (!tracked.job.error_line || folded->state != tracked.job.state) continue;
      unfolded.push_back(folded->key);
    }
    snapshot.jobs.push_back(tracked.job);
  }
  snapshot.folded_jobs.remove(std::move(unfolded));
}

FoldedJobs folded_jobs_missing_from(const Snapshot& snapshot, const JobMemory& memory) {
  if (memory.folded_jobs.empty()) return {};
  std::vector<JobKey> whole;
  for (const Job& job : snapshot.jobs) {
    if (const auto key = key_of(job.id)) {
      whole.push_back(*key);
    }
  }
  std::sort(whole.begin(), whole.end());
  FoldedCursor in_snapshot(snapshot.folded_jobs);
  return memory.folded_jobs.those_that([&](const FoldedJob& job) {
    return !in_snapshot.reaches(job.key) &&
           !std::binary_search(whole.begin(), whole.end(), job.key);
  });
}

}  // namespace

void add_remembered_facts(const Job& remembered, Job& job) {
  complete_job_from(remembered, job);
  if (went_wrong(job.state) && job.start == remembered.start) {
    job.error_line = remembered.error_line;
  }
}

void add_remembered_jobs(const JobMemory& memory, Snapshot& snapshot, bool may_fold) {
  add_whole_jobs(memory, snapshot);
  const FoldedJobs missing = folded_jobs_missing_from(snapshot, memory);
  if (may_fold) {
    snapshot.folded_jobs.merge(missing);
  } else {
    for (const FoldedJob& job : missing.jobs) {
      missing.unfold(job, snapshot.jobs.emplace_back(Job{.user = snapshot.user}));
    }
  }
  count_each_task_once(snapshot.jobs, snapshot.folded_jobs);
}

}  // namespace cs
