// What went wrong in a job or a sweep, and what a second try should ask for.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/model/error_line.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/time.h"

namespace cs {

/// Tasks that failed in the same way.
struct TaskFailure {
  /// Never empty.
  std::vector<const Job*> jobs;
  /// That of the first. It is unset for tasks whose output was not read.
  std::optional<ErrorLine> error;

  int64_t count() const;
  /// Their indices. Empty for a job that is no array.
  std::vector<int64_t> tasks() const;
};

/// At most `most` of those that went wrong. Each way of ending gets its share, spread evenly over
/// its tasks.
std::vector<const Job*> sample_failed_jobs(const std::vector<Job>& jobs, size_t most);

/// By state, exit code and error, ignoring the numbers in that. The largest come first, and after
/// all others those that were not read. `errors` has the jobs that were, by id.
std::vector<TaskFailure> group_failures(const std::vector<Job>& jobs,
                                        const std::map<std::string, ErrorLine>& errors);

/// What to change for a second try. Each amount is twice the last, or the most that the partition
/// gives.
struct LargerRequest {
  /// In MiB for each node, where memory ran out.
  std::optional<int64_t> memory;
  std::optional<seconds> time;
  // It ran out of these, and the partition has no more.
  bool is_at_most_memory = false;
  bool is_at_most_time = false;
  /// No flag gives a card more.
  bool lacks_gpu_memory = false;
};

LargerRequest larger_request(const std::vector<TaskFailure>& failures, const Snapshot& snapshot);

}  // namespace cs
