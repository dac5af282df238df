#include "cluster_status/mining/analysis.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <tuple>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include "anomalies.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs::mining {
namespace {

void count_activities(Analysis& analysis, const EventLog& log) {
  for (const std::string& name : log.activities) {
    analysis.activities.push_back({.name = name});
  }
  for (const Case& one : log.cases) {
    ++analysis.activities[one.steps.front().activity].starts;
    ++analysis.activities[one.steps.back().activity].ends;
    for (const Step& step : one.steps) {
      ++analysis.activities[step.activity].occurrences;
    }
  }
}

void find_period(Analysis& analysis, const EventLog& log) {
  if (log.cases.empty()) return;
  analysis.first = sys_seconds::max();
  analysis.last = sys_seconds::min();
  for (const Case& one : log.cases) {
    analysis.first = std::min(analysis.first, whole_seconds(one.steps.front().time));
    analysis.last = std::max(analysis.last, whole_seconds(one.steps.back().time));
  }
}

std::vector<Edge> find_edges(const EventLog& log) {
  // The key is FROM * size + TO.
  const size_t size = log.activities.size();
  std::unordered_map<size_t, std::vector<milliseconds>> gaps;
  for (const Case& one : log.cases) {
    for (size_t i = 1; i < one.steps.size(); ++i) {
      const Step& from = one.steps[i - 1];
      const Step& to = one.steps[i];
      gaps[from.activity * size + to.activity].push_back(to.time - from.time);
    }
  }

  std::vector<Edge> edges;
  edges.reserve(gaps.size());
  for (auto& [key, durations] : gaps) {
    edges.push_back({.from = static_cast<Activity>(key / size),
                     .to = static_cast<Activity>(key % size),
                     .gaps = spread_of(std::move(durations))});
  }
  std::ranges::sort(
      edges, {}, [](const Edge& edge) { return std::tuple(-edge.gaps.count, edge.from, edge.to); });
  return edges;
}

// In a file that people typed, "Train" and "train." are more likely a slip than two activities.
void note_look_alikes(std::vector<std::string>& notes, const std::vector<std::string>& activities) {
  std::map<std::string, std::string_view> seen;
  for (const std::string& name : activities) {
    std::string key = to_lower(name);
    std::erase_if(key, [](char c) { return contains(" ._-", c); });
    const auto [first, is_new] = seen.emplace(key, name);
    if (!is_new && notes.size() < kMostOfAKind) {
      notes.push_back(fmt::format(R"("{}" and "{}" count as two activities)", first->second, name));
    }
  }
}

// The window slides, so that a burst is found wherever it falls. Windows that overlap make one
// batch.
void add_batches_of(std::vector<Batch>& batches, std::string_view account,
                    const std::vector<sys_seconds>& times, const Method& method) {
  size_t first = 0;
  size_t first_uncounted = 0;
  for (size_t last = 0; last < times.size(); ++last) {
    while (times[last] - times[first] > method.batch_window) {
      ++first;
    }
    if (static_cast<int64_t>(last - first + 1) < method.batch_jobs) continue;
    if (first >= first_uncounted) {
      batches.push_back({.account = std::string(account), .first = times[first]});
      first_uncounted = first;
    }
    batches.back().last = times[last];
    batches.back().jobs += static_cast<int64_t>(last + 1 - first_uncounted);
    first_uncounted = last + 1;
  }
}

}  // namespace

std::string_view anomaly_name(Anomaly::Kind kind) {
  switch (kind) {
    case Anomaly::Kind::LongWait:
      return "long_wait";
    case Anomaly::Kind::RepeatedFailures:
      return "repeated_failures";
    case Anomaly::Kind::RareVariant:
      return "rare_variant";
  }
  return "";
}

Spread spread_of(std::vector<milliseconds> durations) {
  const size_t count = durations.size();
  const milliseconds lower_middle = value_at_rank(durations, (count - 1) / 2);
  const milliseconds upper_middle = value_at_rank(durations, count / 2);
  const milliseconds p95 = value_at_rank(durations, (count * 95 + 99) / 100 - 1);
  return {.count = count_of(durations),
          .median_seconds = std::chrono::duration<double>(lower_middle + upper_middle).count() / 2,
          .p95_seconds = std::chrono::duration<double>(p95).count()};
}

std::vector<Batch> find_batches(const std::vector<LoggedJob>& jobs, const Method& method) {
  // A requeue is no submission.
  std::map<std::string_view, std::vector<sys_seconds>> submissions;
  for (const LoggedJob& job : jobs) {
    if (job.submit && !job.earlier_run) {
      submissions[first_non_empty({job.account, job.user})].push_back(*job.submit);
    }
  }
  std::vector<Batch> batches;
  for (auto& [account, times] : submissions) {
    std::ranges::sort(times);
    add_batches_of(batches, account, times, method);
  }
  std::ranges::stable_sort(batches, {}, &Batch::first);
  return batches;
}

Analysis analyse(EventLog log, const std::vector<LoggedJob>& jobs, const Method& method) {
  Analysis analysis{.method = method};
  if (const int64_t pooled = pool_rare_activities(log); pooled > 0) {
    analysis.notes.push_back(
        fmt::format("The {} rarest activities count as one, \"(other)\"", pooled));
  }
  if (jobs.empty()) {
    note_look_alikes(analysis.notes, log.activities);
  }

  const Variants variants = variants_of(log);
  analysis.cases = count_of(log.cases);
  analysis.events = log.event_count();
  analysis.variants = count_of(variants);
  count_activities(analysis, log);
  find_period(analysis, log);
  analysis.edges = find_edges(log);

  analysis.tree = mine_tree(variants, method.noise);
  analysis.net = net_of(analysis.tree);
  analysis.replay = replay_log(analysis.net, variants);
  analysis.batches = find_batches(jobs, method);
  analysis.anomalies = find_anomalies(log, variants, jobs);
  return analysis;
}

}  // namespace cs::mining
