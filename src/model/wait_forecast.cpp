#include "cluster_status/model/wait_forecast.h"

#include <algorithm>
#include <bit>
#include <map>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>

#include "cluster_status/text/collections.h"
#include "queue_replay.h"
#include "survival.h"
#include "wait_neighbours.h"

namespace cs {
namespace {

constexpr size_t kMostJobsJudged = 2000;

// They get the shapes of `trace`.
std::vector<TracedJob> jobs_in_terms_of(JobTrace& trace, const JobTrace& other) {
  std::vector<uint32_t> indices;
  indices.reserve(other.shapes().size());
  for (const WaitShape& shape : other.shapes()) {
    indices.push_back(trace.index_of(shape));
  }
  std::vector<TracedJob> jobs = other.jobs();
  for (TracedJob& job : jobs) {
    job.shape = indices[job.shape];
  }
  return jobs;
}

BoundRecord judge_bound(const JobTrace& trace, std::span<const WaitRecord> records) {
  const auto busy =
      static_cast<size_t>(std::ranges::count(records, true, &WaitRecord::is_first_and_busy));
  const size_t step = busy / kMostJobsJudged + 1;
  BoundRecord result;
  size_t passed = 0;
  for (size_t i = 0; i < records.size(); ++i) {
    const WaitRecord& record = records[i];
    if (!record.is_first_and_busy || passed++ % step != 0) continue;
    const WaitForecast forecast = forecast_from_neighbours(
        trace, records.first(i), record.job->shape, record.features, record.job->submit);
    const WaitSample wait = wait_seen_by(*record.job, trace.seen_until() + 1s);
    // Of a job that left within its bound without starting, we cannot tell.
    if (!forecast.has_bound()) {
      ++result.declined;
    } else if (wait.time > forecast.bound) {
      ++result.missed;
    } else if (wait.has_started) {
      ++result.held;
    }
  }
  return result;
}

// Sizes go as 1, 2, 3 to 4, 5 to 8 and so on.
std::vector<UsualWait> usual_waits(const JobTrace& trace, std::span<const WaitRecord> records) {
  struct Group {
    UsualWait usual;
    std::vector<WaitSample> samples;
  };
  std::map<std::tuple<std::string_view, std::string_view, uint64_t>, Group> groups;
  for (const WaitRecord& record : records) {
    const WaitShape& shape = trace.shapes()[record.job->shape];
    Group& group =
        groups[{shape.gpu_type, shape.partition, std::bit_ceil(static_cast<uint64_t>(shape.gpus))}];
    if (group.samples.empty()) {
      group.usual = {
          .gpu_type = shape.gpu_type, .partition = shape.partition, .least_gpus = shape.gpus};
    }
    group.usual.least_gpus = std::min(group.usual.least_gpus, shape.gpus);
    group.usual.most_gpus = std::max(group.usual.most_gpus, shape.gpus);
    group.samples.push_back(wait_seen_by(*record.job, trace.seen_until() + 1s));
  }

  std::vector<UsualWait> list;
  for (auto& [key, group] : groups) {
    group.usual.jobs = count_of(group.samples);
    if (group.usual.jobs >= kFewestWaitRecords) {
      group.usual.half_within = time_until_share_waits(group.samples, 0.5);
      group.usual.most_within = time_until_share_waits(group.samples, 0.1);
    }
    list.push_back(std::move(group.usual));
  }
  std::ranges::stable_sort(list, {}, [](const UsualWait& usual) { return usual.gpu_type.empty(); });
  return list;
}

}  // namespace

std::vector<WaitForecast> forecast_waits(WaitEvidence evidence,
                                         const std::vector<WaitQuestion>& questions) {
  JobTrace& trace = evidence.past;
  const std::vector<TracedJob> present =
      evidence.present ? jobs_in_terms_of(trace, *evidence.present) : std::vector<TracedJob>();
  std::multimap<sys_seconds, std::pair<size_t, uint32_t>> in_order;
  for (const WaitQuestion& question : questions) {
    in_order.emplace(question.time, std::pair(in_order.size(), trace.index_of(question.shape)));
  }

  QueueReplay replay(trace, !evidence.has_only_own_jobs);
  std::vector<WaitForecast> forecasts(questions.size());
  bool is_replayed = false;
  for (const auto& [time, question] : in_order) {
    if (!is_replayed) {
      replay.run_until(std::min(time, trace.seen_until() + 1s));
    }
    is_replayed = time > trace.seen_until();
    if (is_replayed && evidence.present) {
      replay.take_queue_from(present, time);
    }
    const auto [place, shape] = question;
    forecasts[place] =
        forecast_from_neighbours(trace, replay.records(), shape, replay.describe(shape), time);
  }
  return forecasts;
}

std::vector<WaitForecast> replay_forecasts(const WaitEvidence& evidence) {
  const JobTrace& trace = evidence.past;
  QueueReplay replay(trace, !evidence.has_only_own_jobs);
  std::vector<WaitForecast> forecasts(trace.jobs().size());
  while (const TracedJob* job = replay.next_job()) {
    const WaitFeatures features = replay.describe_next();
    if (!job->is_deferred) {
      forecasts[static_cast<size_t>(job - trace.jobs().data())] =
          forecast_from_neighbours(trace, replay.records(), job->shape, features, job->submit);
    }
    replay.submit_next(features);
  }
  return forecasts;
}

WaitReview review_waits(const WaitEvidence& evidence) {
  const JobTrace& trace = evidence.past;
  QueueReplay replay(trace, !evidence.has_only_own_jobs);
  replay.run_until(trace.seen_until() + 1s);
  const std::span<const WaitRecord> records = replay.records();
  if (records.empty()) return {};

  // A few long jobs may end weeks after the last was submitted.
  const sys_seconds last = records.back().job->submit;
  const auto first = std::ranges::find_if(
      records, [&](const WaitRecord& record) { return record.job->submit >= last - kWaitWindow; });
  return {.from = first->job->submit,
          .to = last,
          .usual = usual_waits(trace, {first, records.end()}),
          .bound = judge_bound(trace, records)};
}

}  // namespace cs
