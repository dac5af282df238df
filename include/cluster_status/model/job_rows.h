#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/model/snapshot.h"

namespace cs {

/// A job, or all the tasks of an array as one row. It points into the snapshot.
struct JobRow {
  /// The task that says most: one that can never start, or that failed.
  const Job* job = nullptr;
  std::string id;
  /// Tasks by state. Empty unless it is an array.
  std::map<JobState, int64_t> counts;
  /// Summed over an array's tasks in this row.
  std::optional<double> gpu_hours;
};

/// The user's jobs, as every front end groups them.
struct JobRows {
  std::vector<const Job*> running;
  std::vector<JobRow> waiting;
  /// In the last day, latest first.
  std::vector<JobRow> ended;
};

JobRows group_jobs(const Snapshot& snapshot);

/// Finds a task by its own id or number, a waiting task within its range, or an array by its id.
std::optional<JobRow> find_job_row(const Snapshot& snapshot, const JobRows& rows,
                                   const std::string& id);

}  // namespace cs
