#include "cluster_status/model/job_rows.h"

#include <algorithm>
#include <functional>
#include <string_view>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"

namespace cs {
namespace {

bool went_wrong(const Job& job) {
  return job.state != JobState::Completed && job.state != JobState::Cancelled;
}

bool says_more(const Job& a, const Job& b) {
  if (!is_over(a.state)) return never_starts(a.cause) && !never_starts(b.cause);
  if (went_wrong(a) != went_wrong(b)) return went_wrong(a);
  return a.end > b.end;
}

std::vector<JobRow> rows_of(const std::vector<Job>& jobs,
                            const std::function<bool(const Job&)>& belongs) {
  std::vector<JobRow> rows;
  std::map<std::string_view, size_t> row_of_array;
  for (const Job& job : jobs) {
    if (!belongs(job)) continue;
    if (!job.is_array_task()) {
      rows.push_back({.job = &job, .id = job.id, .gpu_hours = gpu_hours(job)});
      continue;
    }

    const auto [entry, is_new] = row_of_array.try_emplace(job.array_id(), rows.size());
    if (is_new) {
      rows.push_back({.job = &job, .id = std::string(job.array_id())});
    }
    JobRow& row = rows[entry->second];
    if (says_more(job, *row.job)) {
      row.job = &job;
    }
    if (const auto more_hours = gpu_hours(job)) {
      row.gpu_hours = row.gpu_hours.value_or(0) + *more_hours;
    }
  }

  // The counts cover the whole array, with its tasks in the other groups.
  for (const Job& job : jobs) {
    if (const size_t* index = find_value(row_of_array, job.array_id())) {
      rows[*index].counts[job.state] += job.tasks;
    }
  }
  return rows;
}

}  // namespace

JobRows group_jobs(const Snapshot& snapshot) {
  JobRows rows;
  for (const Job& job : snapshot.jobs) {
    if (job.state == JobState::Running) {
      rows.running.push_back(&job);
    }
  }
  rows.waiting = rows_of(snapshot.jobs, [](const Job& job) {
    return !has_stopped(job.state) && job.state != JobState::Running;
  });
  rows.ended = rows_of(snapshot.jobs, [&](const Job& job) {
    return has_stopped(job.state) && job.end.value_or(snapshot.now) > snapshot.now - 24h;
  });
  std::ranges::stable_sort(
      rows.ended, [](const JobRow& a, const JobRow& b) { return a.job->end > b.job->end; });
  return rows;
}

std::optional<JobRow> find_job_row(const Snapshot& snapshot, const JobRows& rows,
                                   const std::string& id) {
  for (const auto* group : {&rows.waiting, &rows.ended}) {
    const auto row = std::ranges::find(*group, id, &JobRow::id);
    if (row != group->end()) return *row;
  }

  auto found = std::ranges::find_if(snapshot.jobs, [&](const Job& job) {
    return job.id == id || (job.array_id() == before(id, '_') && contains(task_ids(job), id));
  });
  if (found == snapshot.jobs.end()) {
    found = std::ranges::find_if(
        snapshot.jobs, [&](const Job& job) { return job.number == id || job.array_id() == id; });
  }
  if (found == snapshot.jobs.end()) return std::nullopt;
  return JobRow{
      .job = &*found, .id = found->tasks > 1 ? id : found->id, .gpu_hours = gpu_hours(*found)};
}

}  // namespace cs
