// Which of the user's jobs a word on the command line means.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/model/snapshot.h"

namespace cs {

/// One job, or some or all of an array's tasks.
struct ChosenJob {
  /// As `Job::id`, or that of a whole array.
  std::string id;
  /// Never empty, and in the order of their concerns. A range is cut down to the tasks that were
  /// named.
  std::vector<Job> members;
  /// It may stand for several tasks.
  bool is_array = false;

  const Job& first() const { return members.front(); }
  /// Tasks by state.
  std::map<JobState, int64_t> counts() const;
  bool is_over() const;
  /// The indices of its tasks that have not stopped.
  std::vector<int64_t> unfinished_tasks() const;
};

/// Whether it has the form of "7", "7_3", "7_[1-3,5]", "7[3]" or "7+1".
bool looks_like_job_id(std::string_view word);

/// The id that the word is, without the "[]" of an array and without the name of this cluster's
/// server, as in "7[].pbs". Nothing where it can only be a name.
std::optional<std::string_view> job_id_in(const Snapshot& snapshot, std::string_view word);

/// An id, or else a name, which several may have. They come with the latest submitted first. An
/// empty word gives the latest of all.
std::vector<ChosenJob> choose_jobs(const Snapshot& snapshot, std::string_view word);

/// The task whose output says most: one that failed, or else that runs, or else that has run.
const Job& most_telling_member(const ChosenJob& chosen);
/// Null where none waits.
const Job* first_waiting_member(const ChosenJob& chosen);

}  // namespace cs
