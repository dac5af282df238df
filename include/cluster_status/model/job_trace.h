// Past and present GPU jobs, cut down to what tells about waiting. Moments are on the cluster's
// clock.

#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/text/time.h"

namespace cs {

/// In place of a start or an end that has not come.
inline constexpr sys_seconds kNotYet = sys_seconds::max();

/// Jobs of one shape wait alike.
struct WaitShape {
  std::string partition;
  /// Empty where any will do, or it is not known.
  std::string gpu_type;
  int64_t gpus = 0;
  /// 0 where there is none, or it is not known.
  seconds limit = 0s;
};

struct TracedJob {
  /// An index into the trace's shapes.
  uint32_t shape = 0;
  /// The same for all jobs of one user, and 0 where that is not known.
  uint32_t user = 0;
  sys_seconds submit;
  sys_seconds start = kNotYet;
  sys_seconds end = kNotYet;
  /// It waited for a job, a time or a person, so its wait says nothing of the queue.
  bool is_deferred = false;
};

/// How much of a history to read.
struct TraceExtent {
  /// Those that are open or ended last.
  int64_t most_jobs = 0;
  bool with_ids = false;
};

/// It keeps each shape and each user once, since there may be a million jobs.
class JobTrace {
 public:
  /// `job` has its times. One without GPUs is left out. Either all jobs get an id, or none.
  void add(const WaitShape& shape, std::string_view user, TracedJob job,
           std::optional<std::string_view> id = std::nullopt);
  /// Each of its tasks, up to `most_tasks`. Only a job that has nodes has started.
  void add(const Job& job, int64_t most_tasks);

  uint32_t index_of(const WaitShape& shape);

  /// Gives the shapes other types, by which several may become one.
  void rename_gpu_types(const std::function<std::string(const WaitShape&)>& type_of);

  const std::vector<WaitShape>& shapes() const { return shapes_; }
  /// In the order in which they were added.
  const std::vector<TracedJob>& jobs() const { return jobs_; }
  /// Theirs, where they were given.
  const std::vector<std::string>& ids() const { return ids_; }
  /// All jobs are known to be one user's.
  bool has_one_user() const;
  /// The last moment of which it tells.
  sys_seconds seen_until() const { return seen_until_; }
  /// Nothing else has happened until then.
  void extend_to(sys_seconds time) { seen_until_ = std::max(seen_until_, time); }

  /// Jobs that were submitted before this may be missing, unless they ended after it.
  sys_seconds whole_from;

 private:
  std::vector<WaitShape> shapes_;
  std::vector<TracedJob> jobs_;
  std::vector<std::string> ids_;
  sys_seconds seen_until_;
  std::unordered_map<std::string, uint32_t> shape_indices_;
  std::unordered_map<std::string, uint32_t> user_numbers_{{"", 0}};
  std::string key_;
};

WaitShape wait_shape_of(const Job& job);
/// Whether it waits or has waited for a job, a time, a person or a reservation.
bool is_deferred(const Job& job);

}  // namespace cs
