// Goes through a trace in order of time, and describes each job as the queue stood when it came.

#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <queue>
#include <span>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "cluster_status/model/job_trace.h"
#include "cluster_status/text/time.h"

namespace cs {

/// A job and its partition's queue. Differences in these numbers add up to a distance.
using WaitFeatures = std::array<float, 6>;

/// A past submission that forecasts may draw on.
struct WaitRecord {
  const TracedJob* job = nullptr;
  WaitFeatures features{};
  /// It is the first of its burst, and found too few GPUs free or someone waiting for 5 minutes.
  bool is_first_and_busy = false;
};

/// How far back forecasts look.
inline constexpr seconds kWaitWindow = days(28);

/// Nothing that it tells depends on what happens at or after the moment that it has reached.
class QueueReplay {
 public:
  /// The trace must outlive it, and gain no shape. Without `knows_free`, as where only the user's
  /// own jobs are seen, free GPUs play no part.
  QueueReplay(const JobTrace& trace, bool knows_free);

  /// The next job to be submitted, or null.
  const TracedJob* next_job() const;
  /// Goes on to the moment of the next job, and describes it.
  WaitFeatures describe_next();
  /// Call it after `describe_next`.
  void submit_next(const WaitFeatures& features);

  /// Goes on to that moment, with the jobs before it.
  void run_until(sys_seconds time);
  /// Puts `present` in place of the running and waiting jobs, as they stood at `time`. Their shapes
  /// are the trace's. The replay cannot go on after that.
  void take_queue_from(std::span<const TracedJob> present, sys_seconds time);

  WaitFeatures describe(uint32_t shape) const;
  /// The oldest first.
  const std::vector<WaitRecord>& records() const { return records_; }

 private:
  struct PartitionState {
    int64_t used = 0;
    /// Each time at which the use was higher than at any since, with that use.
    std::deque<std::pair<sys_seconds, int64_t>> peaks;
    /// By the number of bits in their count of GPUs.
    std::array<int64_t, 65> waiting_by_size{};
    /// In order of submission. Some may have left since.
    std::deque<const TracedJob*> arrivals;
  };

  struct ShapeState {
    size_t partition = 0;
    int64_t waiting = 0;
    std::optional<sys_seconds> last_start;
    seconds last_wait = 0s;
  };

  struct Burst {
    sys_seconds last_submit;
    uint64_t size = 0;
  };

  /// A start or an end. At one moment, the ends come first.
  struct Change {
    sys_seconds time;
    bool is_start = false;
    const TracedJob* job = nullptr;

    bool operator>(const Change& other) const {
      return std::tie(time, is_start, job) > std::tie(other.time, other.is_start, other.job);
    }
  };

  void apply_changes_before(sys_seconds time);
  void start(const TracedJob& job);
  void count_waiting(const TracedJob& job, int64_t step);
  bool is_busy_for(const TracedJob& job);
  int64_t capacity_of(const PartitionState& partition) const;
  int64_t gpus_of(const TracedJob& job) const { return trace_.shapes()[job.shape].gpus; }
  PartitionState& partition_of(const TracedJob& job) {
    return partitions_[shapes_[job.shape].partition];
  }

  const JobTrace& trace_;
  bool knows_free_;
  /// In order of submission.
  std::vector<const TracedJob*> jobs_;
  size_t submitted_ = 0;
  sys_seconds now_;

  std::priority_queue<Change, std::vector<Change>, std::greater<>> changes_;
  std::vector<PartitionState> partitions_;
  std::vector<ShapeState> shapes_;
  /// By user, or where that is not known by shape.
  std::unordered_map<int64_t, Burst> bursts_;
  std::vector<WaitRecord> records_;
};

}  // namespace cs
