#include "cluster_status/model/job_rows.h"

#include <algorithm>
#include <functional>
#include <string_view>
#include <utility>

#include "cluster_status/model/error_line.h"
#include "cluster_status/text/collections.h"

namespace cs {
namespace {

bool is_waiting(const Job& job) {
  return !has_stopped(job.state) && job.state != JobState::Running;
}

// The lowest says most.
auto rank_in_row(const Job& job) {
  int stage = 4;
  if (job.state == JobState::Running) {
    stage = 0;
  } else if (is_waiting(job)) {
    stage = never_starts(job.cause) ? 1 : 2;
  } else if (job.state != JobState::Completed && job.state != JobState::Cancelled) {
    stage = 3;
  }
  return std::pair(stage, has_stopped(job.state) ? -to_unix(job.end.value_or(sys_seconds())) : 0);
}

void add_gpu_hours(const auto& run, JobRow& row) {
  if (const auto hours = gpu_hours(run)) {
    row.gpu_hours = row.gpu_hours.value_or(0) + *hours;
  }
}

std::vector<std::vector<const Job*>> jobs_and_arrays(const std::vector<Job>& jobs) {
  std::vector<std::vector<const Job*>> groups;
  std::map<std::string_view, size_t> place_of_array;
  for (const Job& job : jobs) {
    size_t place = groups.size();
    if (job.is_array_task()) {
      place = place_of_array.try_emplace(job.array_id(), place).first->second;
    }
    groups.resize(std::max(groups.size(), place + 1));
    groups[place].push_back(&job);
  }
  return groups;
}

}  // namespace

JobRow job_row_of(const std::vector<const Job*>& members, const Snapshot& snapshot) {
  JobRow row{.job = *std::ranges::min_element(members, {},
                                              [](const Job* job) { return rank_in_row(*job); }),
             .id = std::string(members.front()->whole_id()),
             .explained = job_with_commonest_error(members)};
  for (const Job* job : members) {
    if (job->is_array_task()) {
      row.counts[job->state] += job->tasks;
    }
    if (is_waiting(*job) &&
        (row.waiting == nullptr || rank_in_row(*job) < rank_in_row(*row.waiting))) {
      row.waiting = job;
    }
    if (has_stopped(job->state)) {
      row.last_end = std::max(row.last_end, job->end);
    }

    add_gpu_hours(*job, row);
    if (const std::vector<Job>* runs = find_value(snapshot.earlier_runs, job->id)) {
      for (const Job& run : *runs) {
        add_gpu_hours(run, row);
      }
    }
  }
  return row;
}

JobRows group_jobs(const Snapshot& snapshot) {
  JobRows rows;
  for (const Job& job : snapshot.jobs) {
    if (job.state == JobState::Running) {
      rows.running.push_back(&job);
    }
  }

  for (const std::vector<const Job*>& members : jobs_and_arrays(snapshot.jobs)) {
    JobRow row = job_row_of(members, snapshot);
    for (const FoldedJob& task : snapshot.folded_jobs.tasks_of(members.front()->array_id())) {
      ++row.counts[task.state];
      add_gpu_hours(task, row);
    }
    if (row.counts.contains(JobState::Running)) {
      rows.running_arrays.push_back(row);
    }
    if (row.waiting != nullptr) {
      row.job = row.waiting;
      rows.waiting.push_back(std::move(row));
    } else if (has_stopped(row.job->state) &&
               row.last_end.value_or(snapshot.now) > snapshot.now - 24h) {
      rows.ended.push_back(std::move(row));
    }
  }
  for (const FoldedJob& job : snapshot.folded_jobs.jobs) {
    if (job.key.is_task()) continue;
    if (!is_over(job.state)) {
      ++rows.more_waiting;
    } else if (job.end > snapshot.now - 24h) {
      ++rows.more_ended;
    }
  }
  std::ranges::stable_sort(rows.ended, std::greater(), &JobRow::last_end);
  return rows;
}

}  // namespace cs
