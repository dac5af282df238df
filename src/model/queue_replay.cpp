#include "queue_replay.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <string_view>

namespace cs {
namespace {

constexpr seconds kLongestGapInBurst = 10min;

size_t size_class_of(int64_t gpus) {
  return static_cast<size_t>(std::bit_width(static_cast<uint64_t>(gpus)));
}

}  // namespace

QueueReplay::QueueReplay(const JobTrace& trace, bool knows_free)
    : trace_(trace), knows_free_(knows_free) {
  jobs_.reserve(trace.jobs().size());
  for (const TracedJob& job : trace.jobs()) {
    jobs_.push_back(&job);
  }
  std::ranges::stable_sort(jobs_, {}, &TracedJob::submit);

  std::map<std::string_view, size_t> places;
  for (const WaitShape& shape : trace.shapes()) {
    shapes_.push_back(
        {.partition = places.try_emplace(shape.partition, places.size()).first->second});
  }
  partitions_.resize(places.size());
}

const TracedJob* QueueReplay::next_job() const {
  return submitted_ < jobs_.size() ? jobs_[submitted_] : nullptr;
}

WaitFeatures QueueReplay::describe_next() {
  apply_changes_before(jobs_[submitted_]->submit);
  return describe(jobs_[submitted_]->shape);
}

// Of a burst only the 1st, 2nd, 4th, 8th and so on are kept, or one sweep would outvote all others.
void QueueReplay::submit_next(const WaitFeatures& features) {
  const TracedJob& job = *jobs_[submitted_++];
  changes_.push(
      {.time = std::min(job.start, job.end), .is_start = job.start != kNotYet, .job = &job});
  if (job.is_deferred) return;

  Burst& burst = bursts_[job.user > 0 ? job.user : -int64_t{job.shape}];
  burst.size = job.submit - burst.last_submit > kLongestGapInBurst ? 1 : burst.size + 1;
  burst.last_submit = job.submit;
  if (std::has_single_bit(burst.size) && job.submit >= trace_.whole_from) {
    records_.push_back({.job = &job,
                        .features = features,
                        .is_first_and_busy = burst.size == 1 && is_busy_for(job)});
  }
  count_waiting(job, 1);
  partition_of(job).arrivals.push_back(&job);
}

void QueueReplay::run_until(sys_seconds time) {
  while (next_job() != nullptr && next_job()->submit < time) {
    submit_next(describe_next());
  }
  apply_changes_before(time);
}

void QueueReplay::take_queue_from(std::span<const TracedJob> present, sys_seconds time) {
  now_ = time;
  for (PartitionState& partition : partitions_) {
    partition.used = 0;
    partition.waiting_by_size = {};
  }
  for (ShapeState& shape : shapes_) {
    shape.waiting = 0;
  }
  for (const TracedJob& job : present) {
    if (job.submit >= time) continue;
    if (job.start < time) {
      start(job);
    } else {
      count_waiting(job, 1);
    }
  }
}

void QueueReplay::apply_changes_before(sys_seconds time) {
  now_ = time;
  while (!changes_.empty() && changes_.top().time < time) {
    const Change change = changes_.top();
    changes_.pop();
    const TracedJob& job = *change.job;
    if (change.is_start || job.start == kNotYet) {
      count_waiting(job, -1);
    } else {
      partition_of(job).used -= gpus_of(job);
    }
    if (change.is_start) {
      start(job);
      changes_.push({.time = job.end, .job = &job});
    }
  }
}

void QueueReplay::start(const TracedJob& job) {
  PartitionState& partition = partition_of(job);
  partition.used += gpus_of(job);
  while (!partition.peaks.empty() && partition.peaks.back().second <= partition.used) {
    partition.peaks.pop_back();
  }
  partition.peaks.emplace_back(job.start, partition.used);
  while (partition.peaks.size() > 1 && partition.peaks.front().first < now_ - kWaitWindow) {
    partition.peaks.pop_front();
  }

  ShapeState& shape = shapes_[job.shape];
  if (!job.is_deferred && job.start >= shape.last_start) {
    shape.last_start = job.start;
    shape.last_wait = job.start - job.submit;
  }
}

void QueueReplay::count_waiting(const TracedJob& job, int64_t step) {
  if (job.is_deferred) return;
  shapes_[job.shape].waiting += step;
  partition_of(job).waiting_by_size.at(size_class_of(gpus_of(job))) += step;
}

// A trace does not tell how many cards a partition has, so its peak use stands in.
int64_t QueueReplay::capacity_of(const PartitionState& partition) const {
  const auto peak = std::ranges::find_if(
      partition.peaks, [&](const auto& one) { return one.first >= now_ - kWaitWindow; });
  return peak == partition.peaks.end() ? partition.used : std::max(peak->second, partition.used);
}

bool QueueReplay::is_busy_for(const TracedJob& job) {
  PartitionState& partition = partition_of(job);
  std::deque<const TracedJob*>& arrivals = partition.arrivals;
  while (!arrivals.empty() && std::min(arrivals.front()->start, arrivals.front()->end) < now_) {
    arrivals.pop_front();
  }
  return capacity_of(partition) - partition.used < gpus_of(job) ||
         (!arrivals.empty() && now_ - arrivals.front()->submit >= 5min);
}

// docs/waits.md has the weights, and the traces on which they were tried.
WaitFeatures QueueReplay::describe(uint32_t shape) const {
  const WaitShape& wanted = trace_.shapes()[shape];
  const ShapeState& alike = shapes_[shape];
  const PartitionState& partition = partitions_[alike.partition];
  const auto real = [](int64_t number) { return static_cast<float>(number); };

  const int64_t capacity = knows_free_ ? capacity_of(partition) : 0;
  const float free_share = capacity == 0 ? 0 : real(capacity - partition.used) / real(capacity);
  return {std::log2(real(wanted.gpus)),
          0.5F * std::log2(real(std::max<int64_t>(1, wanted.limit.count()))),
          5 * free_share,
          std::log1p(real(partition.waiting_by_size.at(size_class_of(wanted.gpus)))),
          2 * std::log1p(real(alike.waiting)),
          0.2F * std::log1p(real(alike.last_wait.count()) / 60)};
}

}  // namespace cs
