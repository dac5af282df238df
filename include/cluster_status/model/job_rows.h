#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/time.h"

namespace cs {

/// A job, or all the tasks of an array as one row. It points into the snapshot.
struct JobRow {
  /// The task that says most of the part of its life that the row is listed for.
  const Job* job = nullptr;
  std::string id;
  /// Tasks by state. Empty unless it is an array.
  std::map<JobState, int64_t> counts;
  /// Summed over an array's tasks, and over all runs.
  std::optional<double> gpu_hours;
  std::optional<sys_seconds> last_end;
  /// A task that waits, if any does. One that can never start comes first.
  const Job* waiting = nullptr;
  /// A failed task with the error line that most have, if any has one.
  const Job* explained = nullptr;
};

/// Its `job` is one that runs, or else that waits, or else that failed.
JobRow job_row_of(const std::vector<const Job*>& members, const Snapshot& snapshot);

/// The user's jobs, as the JSON and the table of `jobs` list them.
struct JobRows {
  /// With an array's tasks one by one.
  std::vector<const Job*> running;
  std::vector<JobRow> running_arrays;
  /// Among them the running arrays that have tasks left to start.
  std::vector<JobRow> waiting;
  /// In the last day, latest first. An array has ended when its last task has.
  std::vector<JobRow> ended;
  // The rows that those two lack, because their jobs are folded. They would come last.
  int64_t more_waiting = 0;
  int64_t more_ended = 0;
};

JobRows group_jobs(const Snapshot& snapshot);

}  // namespace cs
