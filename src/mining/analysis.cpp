#include "cluster_status/mining/analysis.h"

#include <unordered_map>

#include "cluster_status/text/format.h"
#include "cluster_status/text/time.h"

namespace cs::mining {
namespace {

constexpr size_t kMostOfAKind = 20;

Int nth(std::vector<Int>& values, size_t rank) {
  std::nth_element(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(rank), values.end());
  return values[rank];
}

void add_graph(Analysis& analysis, const Log& log) {
  const size_t size = log.activities.size();
  analysis.occurrences = analysis.starts = analysis.ends = std::vector<Int>(size);
  std::unordered_map<size_t, std::vector<Int>> gaps;
  for (const auto& one : log.cases) {
    const auto& steps = one.steps;
    const bool first = &one == log.cases.data();
    analysis.first = first ? steps.front().time / 1000 : std::min(analysis.first, steps.front().time / 1000);
    analysis.last = first ? steps.back().time / 1000 : std::max(analysis.last, steps.back().time / 1000);
    ++analysis.starts[static_cast<size_t>(steps.front().activity)];
    ++analysis.ends[static_cast<size_t>(steps.back().activity)];
    for (size_t i = 0; i < steps.size(); ++i) {
      ++analysis.occurrences[static_cast<size_t>(steps[i].activity)];
      if (i > 0)
        gaps[static_cast<size_t>(steps[i - 1].activity) * size + static_cast<size_t>(steps[i].activity)].push_back(
            steps[i].time - steps[i - 1].time);
    }
  }
  for (auto& [edge, times] : gaps)
    analysis.edges.push_back(
        {static_cast<int>(edge / size), static_cast<int>(edge % size), spread_of(std::move(times), 1000)});
  std::sort(analysis.edges.begin(), analysis.edges.end(), [](const Edge& a, const Edge& b) {
    return std::tuple(-a.seconds.count, a.from, a.to) < std::tuple(-b.seconds.count, b.from, b.to);
  });
}

// Tukey's outer fence in each partition, and at least ten minutes. A job with a dependency waits for another reason.
void add_long_waits(Analysis& analysis, const std::vector<LoggedJob>& jobs) {
  std::map<View, std::vector<Int>> waits;
  const auto wait_of = [](const LoggedJob& job) { return job.after.empty() ? job.wait() : std::nullopt; };
  for (const auto& job : jobs) {
    if (const auto wait = wait_of(job)) waits[job.partition].push_back(*wait);
  }
  std::map<View, std::pair<Int, Int>> usual;
  for (auto& [partition, values] : waits) {
    const Int upper = nth(values, values.size() * 3 / 4);
    if (values.size() >= 8)
      usual[partition] = {
          std::max(upper + 3 * (upper - nth(values, values.size() / 4)), std::max(2 * upper, 10 * kMinute)),
          nth(values, values.size() / 2)};
  }
  std::vector<const LoggedJob*> slow;
  for (const auto& job : jobs) {
    if (const auto found = usual.find(job.partition); found != usual.end() && wait_of(job) > found->second.first)
      slow.push_back(&job);
  }
  std::stable_sort(slow.begin(), slow.end(),
                   [](const LoggedJob* a, const LoggedJob* b) { return a->wait() > b->wait(); });
  slow.resize(std::min(slow.size(), kMostOfAKind));
  for (const LoggedJob* job : slow)
    analysis.anomalies.push_back(
        {"long_wait", job->key,
         fill("Job {} waited {} in {}, where the median is {}", job->key, span_text(job->wait().value_or(0)),
              job->partition, span_text(usual[job->partition].second))});
}

void add_repeated_failures(Analysis& analysis, const std::vector<LoggedJob>& jobs) {
  struct Streak {
    Int now = 0, longest = 0;
    const LoggedJob* last = nullptr;
  };
  std::map<std::pair<View, View>, Streak> streaks;
  for (const auto& job : jobs) {
    const View state = job.events.back().state;
    if (!one_of(state, {"COMPLETED", "FAILED", "OUT_OF_MEMORY", "TIMEOUT"})) continue;
    Streak& streak = streaks[{job.user, job.activity()}];
    streak.now = state == "COMPLETED" ? 0 : streak.now + 1;
    if (streak.now > streak.longest) streak = {streak.now, streak.now, &job};
  }
  std::vector<Streak> worst;
  for (const auto& [key, streak] : streaks) {
    if (streak.longest >= 3) worst.push_back(streak);
  }
  std::stable_sort(worst.begin(), worst.end(), [](const Streak& a, const Streak& b) { return a.longest > b.longest; });
  worst.resize(std::min(worst.size(), kMostOfAKind));
  for (const auto& streak : worst)
    analysis.anomalies.push_back({"repeated_failures", streak.last->key,
                                  fill("{} by {} failed {} times in a row, up to job {}", streak.last->activity(),
                                       streak.last->user, streak.longest, streak.last->key)});
}

// At most one case in a hundred, or a single one among twenty or more. Where most cases differ, none is rare.
// Nor is a case that is only unfinished.
void add_rare_variants(Analysis& analysis, const Log& log, const Variants& variants,
                       const std::vector<LoggedJob>& jobs) {
  if (analysis.cases < 20 || analysis.variants * 2 > analysis.cases) return;
  std::vector<Trace> told;
  for (size_t i = 0; i < log.cases.size() && told.size() < kMostOfAKind; ++i) {
    if (const int job = log.cases[i].steps.back().job; job >= 0 && !jobs[static_cast<size_t>(job)].end()) continue;
    Trace trace;
    for (const auto& step : log.cases[i].steps) trace.push_back(step.activity);
    const Int count = variants.at(trace);
    if ((count > 1 && count * 100 > analysis.cases) || has(told, trace)) continue;
    Strings names;
    for (size_t step = 0; step < std::min<size_t>(trace.size(), 10); ++step)
      names.push_back(log.activities[static_cast<size_t>(trace[step])]);
    analysis.anomalies.push_back({"rare_variant", log.cases[i].name,
                                  fill("{} of {} cases, such as {}: {}{}", count, analysis.cases, log.cases[i].name,
                                       join(names, " → "), trace.size() > names.size() ? " …" : "")});
    told.push_back(std::move(trace));
  }
}

// In a file that people typed, "Train" and "train." are more likely a slip than two activities.
void note_look_alikes(Analysis& analysis) {
  std::map<std::string, View> seen;
  for (const auto& name : analysis.activities) {
    std::string key = lower(name);
    std::erase_if(key, [](char c) { return c == ' ' || c == '.' || c == '_' || c == '-'; });
    if (const auto [first, added] = seen.emplace(key, name); !added && analysis.notes.size() < kMostOfAKind)
      analysis.notes.push_back(fill(R"("{}" and "{}" count as two activities)", first->second, name));
  }
}

}  // namespace

Spread spread_of(std::vector<Int> values, double unit) {
  const size_t count = values.size();
  const Int low = nth(values, (count - 1) / 2);
  const Int middle = low + nth(values, count / 2);
  return {count_of(values), static_cast<double>(middle) / 2 / unit,
          static_cast<double>(nth(values, (count * 95 + 99) / 100 - 1)) / unit};
}

// The window slides, so a burst is found wherever it falls. Only submissions count, never other changes of state.
std::vector<Batch> find_batches(const std::vector<LoggedJob>& jobs, const Method& method) {
  std::map<View, std::vector<Int>> submissions;
  for (const auto& job : jobs) {
    if (job.submit && !job.earlier_run)
      submissions[job.account.empty() ? job.user : job.account].push_back(*job.submit);
  }
  std::vector<Batch> batches;
  for (auto& [account, times] : submissions) {
    std::sort(times.begin(), times.end());
    size_t counted = 0;
    for (size_t first = 0, last = 0; last < times.size(); ++last) {
      while (times[last] - times[first] > method.batch_seconds) ++first;
      if (static_cast<Int>(last - first + 1) < method.batch_jobs) continue;
      if (first >= counted) batches.push_back({std::string(account), times[counted = first]});
      batches.back().last = times[last];
      batches.back().jobs += static_cast<Int>(last + 1 - counted);
      counted = last + 1;
    }
  }
  std::stable_sort(batches.begin(), batches.end(), [](const Batch& a, const Batch& b) { return a.first < b.first; });
  return batches;
}

Analysis analyse(Log log, const std::vector<LoggedJob>& jobs, const Method& method) {
  Analysis analysis;
  if (const Int pooled = pool_rare_activities(log))
    analysis.notes.push_back(fill("The {} rarest activities count as one, \"(other)\"", pooled));
  const Variants variants = variants_of(log);
  analysis.method = method;
  analysis.activities = log.activities;
  analysis.cases = count_of(log.cases);
  analysis.events = log.events();
  analysis.variants = count_of(variants);
  if (jobs.empty()) note_look_alikes(analysis);
  add_graph(analysis, log);
  analysis.tree = mine(variants, method.noise);
  analysis.net = net_of(analysis.tree);
  analysis.replay = replay(analysis.net, variants);
  analysis.batches = find_batches(jobs, method);
  add_long_waits(analysis, jobs);
  add_repeated_failures(analysis, jobs);
  add_rare_variants(analysis, log, variants, jobs);
  return analysis;
}

}  // namespace cs::mining
