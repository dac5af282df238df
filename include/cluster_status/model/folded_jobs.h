// A sweep may have 100,000 jobs, of which a front end shows a few hundred and counts the others.
// Those others are folded: each is kept in a twentieth of a whole job's bytes.

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/text/time.h"

namespace cs {

/// In place of a number that a folded job lacks.
inline constexpr int32_t kNotKnown = -1;

/// The id of one job or of one task, in numbers.
struct JobKey {
  /// For a task, that of its array.
  int64_t number = 0;
  int64_t task = kNotKnown;

  bool is_task() const { return task != kNotKnown; }
  bool operator==(const JobKey&) const = default;
  bool operator<(const JobKey& other) const {
    return std::tie(number, task) < std::tie(other.number, other.task);
  }
};

/// Of "7", "7_3" or "7[3]". A job with any other id, such as a range of tasks, is never folded.
std::optional<JobKey> key_of(std::string_view id);

/// A job that waits or has ended. It is plain bytes without padding, and is stored as such.
struct FoldedJob {
  enum class Spelling : int32_t { Underscore, Brackets };

  JobKey key;
  /// Only where it has ended.
  sys_seconds end;
  JobState state = JobState::Pending;
  WaitCause cause = WaitCause::Unknown;
  int32_t elapsed_seconds = kNotKnown;
  int32_t gpus = kNotKnown;
  int32_t exit_code = kNotKnown;
  Spelling spelling = Spelling::Underscore;
  // Where its name is in its list's `names`.
  uint32_t name_at = 0;
  uint32_t name_size = 0;
};

/// All but the name. `key` is the job's.
FoldedJob fold_job(const Job& job, JobKey key);
std::optional<double> gpu_hours(const FoldedJob& job);

/// They are in the order of their keys, and no key is there twice.
struct FoldedJobs {
  std::vector<FoldedJob> jobs;
  std::string names;

  bool empty() const { return jobs.empty(); }
  std::string_view name_of(const FoldedJob& job) const {
    return std::string_view(names).substr(job.name_at, job.name_size);
  }
  /// Null where there is none.
  const FoldedJob* find(std::optional<JobKey> key) const;
  /// Empty for an id that is no array's.
  std::span<const FoldedJob> tasks_of(std::string_view array_id) const;
  /// Gives `whole` all that `job`, which is one of these, knows.
  void unfold(const FoldedJob& job, Job& whole) const;

  /// Its key must be the largest so far.
  void append(FoldedJob job, std::string_view name);
  /// Adds those of `others` whose keys are new.
  void merge(const FoldedJobs& others);
  /// The keys may come in any order.
  void remove(std::vector<JobKey> keys);
  FoldedJobs those_that(const std::function<bool(const FoldedJob&)>& test) const;
};

/// More than any front end lists.
inline constexpr size_t kMostWholeJobs = 300;

/// Chooses the jobs that stay whole, so that a front end's rows are the same as without folding.
/// It is shown the waiting jobs in the scheduler's order, and the ended ones from the latest on.
class JobSampler {
 public:
  struct Candidate {
    JobKey key;
    JobState state = JobState::Pending;
    /// Why it waits, in the scheduler's words.
    std::string_view reason;
    /// It must outlive the sampler.
    std::string_view name;
    /// Jobs of one state that share it differ only in their ids, names, times, nodes and files.
    size_t likeness = 0;
  };

  bool keeps(const Candidate& job);

 private:
  /// What has come so far of one state and reason, for single jobs or for tasks.
  struct Seen {
    size_t jobs = 0;
    std::unordered_map<std::string_view, size_t> by_name;
    std::map<int64_t, std::unordered_set<size_t>> likenesses_by_array;
  };

  std::map<std::tuple<JobState, bool, std::string_view>, Seen> seen_;
};

}  // namespace cs
