// The user's jobs as the front ends list them: one row for each piece of work, whatever its tasks
// are doing, with those first that need the user.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "cluster_status/model/gpu_model.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/snapshot.h"

namespace cs {

/// In the order of the list. The first four need the user's attention.
enum class JobConcern { Failed, NeverStarts, IdleGpus, NearLimit, Running, Waiting, Done };

constexpr bool needs_attention(JobConcern concern) { return concern < JobConcern::Running; }

JobConcern concern_of(const Job& job);
/// For a job that does not run.
JobConcern concern_of(JobState state, WaitCause cause);

/// So many jobs of one name make a group.
inline constexpr size_t kFewestAlike = 3;

/// A job, an array, or three or more jobs of one name that wait or have ended alike. It points into
/// the snapshot.
struct JobGroup {
  /// The array's, or else that of its first job.
  std::string id;
  /// In the order of their concerns, so the first one says most.
  std::vector<const Job*> members;
  /// How many more it has among the folded jobs.
  size_t folded_members = 0;
  /// Tasks by state, with those.
  std::map<JobState, int64_t> counts;
  /// It stands for more than one job or task.
  bool is_many = false;

  const Job& first() const { return *members.front(); }
  JobConcern concern() const { return concern_of(first()); }
};

struct JobGroups {
  std::vector<JobGroup> listed;
  /// How many more there are by state, of which all jobs are folded.
  std::map<JobState, int64_t> folded;
  /// How many of them all need attention.
  int64_t alarms = 0;
};

/// Those that run, wait, or have ended in the last day.
JobGroups group_jobs_for_display(const Snapshot& snapshot);

/// The model of the cards that each of these jobs holds, where its first node tells.
std::map<const Job*, const GpuModel*> gpu_models_of(const std::vector<const Job*>& jobs,
                                                    const Snapshot& snapshot);

}  // namespace cs
