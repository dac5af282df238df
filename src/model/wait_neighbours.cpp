#include "wait_neighbours.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "cluster_status/model/wait_forecast.h"
#include "cluster_status/text/collections.h"

namespace cs {
namespace {

constexpr size_t kNeighbours = 40;
// Of a very busy cluster only the latest count, which keeps a replay of all its jobs short.
constexpr size_t kMostRecordsSearched = 20'000;
constexpr float kOtherPlaceDistance = 2;
// Of the middle neighbour. From the first on the bound held 3 times in 4, and from the second 1
// in 2.
constexpr float kRoughDistance = 5;
constexpr float kUselessDistance = 7;
// With a tenth, the bound holds less often than 9 times in 10.
constexpr double kShareBeyondBound = 0.06;

struct Neighbour {
  float distance = 0;
  const TracedJob* job = nullptr;

  bool operator<(const Neighbour& other) const { return distance < other.distance; }
};

float distance_between(const WaitFeatures& a, const WaitFeatures& b) {
  float distance = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    distance += std::abs(a[i] - b[i]);
  }
  return distance;
}

// The nearest comes first.
std::vector<Neighbour> nearest_records(const JobTrace& trace, std::span<const WaitRecord> records,
                                       uint32_t shape, const WaitFeatures& features,
                                       sys_seconds now) {
  const WaitShape& wanted = trace.shapes()[shape];
  std::vector<Neighbour> nearest;
  const auto is_among_nearest = [&](float distance) {
    return nearest.size() < kNeighbours || distance < nearest.back().distance;
  };

  for (size_t back = 1; back <= std::min(records.size(), kMostRecordsSearched); ++back) {
    const WaitRecord& record = records[records.size() - back];
    float distance = distance_between(features, record.features);
    if (!is_among_nearest(distance)) continue;
    const seconds age = now - record.job->submit;
    if (age > kWaitWindow) break;
    const WaitShape& other = trace.shapes()[record.job->shape];
    if (other.partition != wanted.partition || other.gpu_type != wanted.gpu_type) {
      distance += kOtherPlaceDistance;
    }
    distance += 0.3F * std::log1p(static_cast<float>(age.count()) / 3600);
    if (!is_among_nearest(distance)) continue;
    const Neighbour neighbour{.distance = distance, .job = record.job};
    nearest.insert(std::upper_bound(nearest.begin(), nearest.end(), neighbour), neighbour);
    nearest.resize(std::min(nearest.size(), kNeighbours));
  }
  return nearest;
}

}  // namespace

WaitSample wait_seen_by(const TracedJob& job, sys_seconds time) {
  return {.time = std::min({job.start, job.end, time}) - job.submit,
          .has_started = job.start < time};
}

WaitForecast forecast_from_neighbours(const JobTrace& trace, std::span<const WaitRecord> records,
                                      uint32_t shape, const WaitFeatures& features,
                                      sys_seconds now) {
  using Kind = WaitForecast::Kind;
  const std::vector<Neighbour> nearest = nearest_records(trace, records, shape, features, now);
  if (count_of(nearest) < kFewestWaitRecords) return {.kind = Kind::TooFewJobs};
  const float distance = nearest[nearest.size() / 2].distance;
  if (distance >= kUselessDistance) return {.kind = Kind::NoneSimilar};

  std::vector<WaitSample> samples;

  for (const Neighbour& neighbour : nearest) {
    WaitSample sample = wait_seen_by(*neighbour.job, std::min(now, trace.seen_until() + 1s));
    sample.weight = 1 - static_cast<double>(samples.size()) / static_cast<double>(nearest.size());
    samples.push_back(sample);
  }
  const seconds longest = std::ranges::max_element(samples, {}, &WaitSample::time)->time;
  const seconds median = time_until_share_waits(samples, 0.5).value_or(longest);
  const auto bound = time_until_share_waits(samples, kShareBeyondBound);
  if (!bound) return {.kind = Kind::StillWaiting, .bound = longest, .median = median};
  return {.kind = distance < kRoughDistance ? Kind::Bound : Kind::Rough,
          .bound = *bound,
          .median = median};
}

}  // namespace cs
