#include "anomalies.h"

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/job.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"

namespace cs::mining {
namespace {

struct UsualWait {
  seconds median = 0s;
  seconds longest = 0s;
};

// A job with a dependency waits for another reason.
std::optional<seconds> wait_for_resources(const LoggedJob& job) {
  return job.depends_on.empty() ? job.wait() : std::nullopt;
}

// The longest is Tukey's outer fence, but at least twice the upper quartile and ten minutes.
std::map<std::string_view, UsualWait> usual_waits_by_partition(const std::vector<LoggedJob>& jobs) {
  constexpr size_t kLeastWaits = 8;
  std::map<std::string_view, std::vector<seconds>> waits;
  for (const LoggedJob& job : jobs) {
    if (const auto wait = wait_for_resources(job)) {
      waits[job.partition].push_back(*wait);
    }
  }
  std::map<std::string_view, UsualWait> usual;
  for (auto& [partition, values] : waits) {
    if (values.size() < kLeastWaits) continue;
    const seconds lower = value_at_rank(values, values.size() / 4);
    const seconds upper = value_at_rank(values, values.size() * 3 / 4);
    usual[partition] = {
        .median = value_at_rank(values, values.size() / 2),
        .longest = std::max<seconds>({upper + 3 * (upper - lower), 2 * upper, 10min})};
  }
  return usual;
}

void add_long_waits(std::vector<Anomaly>& anomalies, const std::vector<LoggedJob>& jobs) {
  const auto usual = usual_waits_by_partition(jobs);
  std::vector<const LoggedJob*> slow;
  for (const LoggedJob& job : jobs) {
    const UsualWait* wait = find_value(usual, job.partition);
    if (wait != nullptr && wait_for_resources(job) > wait->longest) {
      slow.push_back(&job);
    }
  }
  std::ranges::stable_sort(slow, std::greater<>(), &LoggedJob::wait);
  slow.resize(std::min(slow.size(), kMostOfAKind));

  for (const LoggedJob* job : slow) {
    const std::string text = fmt::format("Job {} waited {} in {}, where the median is {}", job->key,
                                         format_duration(job->wait().value_or(0s)), job->partition,
                                         format_duration(usual.at(job->partition).median));
    anomalies.push_back({.kind = Anomaly::Kind::LongWait, .example = job->key, .text = text});
  }
}

void add_repeated_failures(std::vector<Anomaly>& anomalies, const std::vector<LoggedJob>& jobs) {
  constexpr int64_t kLeastFailures = 3;
  struct Streak {
    int64_t current = 0;
    int64_t longest = 0;
    const LoggedJob* end_of_longest = nullptr;
  };

  // By user and command.
  std::map<std::pair<std::string_view, std::string_view>, Streak> streaks;
  for (const LoggedJob& job : jobs) {
    const JobState ending = job.events.back().state;
    const bool failed =
        is_one_of(ending, {JobState::Failed, JobState::OutOfMemory, JobState::TimedOut});
    if (!failed && ending != JobState::Completed) continue;
    Streak& streak = streaks[{job.user, job.activity()}];
    streak.current = failed ? streak.current + 1 : 0;
    if (streak.current > streak.longest) {
      streak.longest = streak.current;
      streak.end_of_longest = &job;
    }
  }

  std::vector<Streak> worst;
  for (const auto& [key, streak] : streaks) {
    if (streak.longest >= kLeastFailures) {
      worst.push_back(streak);
    }
  }
  std::ranges::stable_sort(worst, std::greater<>(), &Streak::longest);
  worst.resize(std::min(worst.size(), kMostOfAKind));
  for (const Streak& streak : worst) {
    const LoggedJob& job = *streak.end_of_longest;
    const std::string text = fmt::format("{} by {} failed {} times in a row, up to job {}",
                                         job.activity(), job.user, streak.longest, job.key);
    anomalies.push_back(
        {.kind = Anomaly::Kind::RepeatedFailures, .example = job.key, .text = text});
  }
}

std::string trace_text(const Trace& trace, const EventLog& log) {
  constexpr size_t kMostSteps = 10;
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(trace.size(), kMostSteps); ++i) {
    names.push_back(log.activities[trace[i]]);
  }
  return join(names, " → ") + (trace.size() > kMostSteps ? " …" : "");
}

// A variant is rare with at most one case in a hundred, or a single one among twenty or more. Where
// most cases differ, none is rare. Nor is a case that is only unfinished.
void add_rare_variants(std::vector<Anomaly>& anomalies, const EventLog& log,
                       const Variants& variants, const std::vector<LoggedJob>& jobs) {
  const int64_t cases = count_of(log.cases);
  if (cases < 20 || count_of(variants) * 2 > cases) return;

  std::set<Trace> told;
  for (const Case& one : log.cases) {
    if (told.size() == kMostOfAKind) return;
    if (!jobs.empty() && !jobs[one.steps.back().job].end()) continue;
    const Trace trace = trace_of(one);
    const int64_t count = variants.at(trace);
    const bool is_rare = count == 1 || count * 100 <= cases;
    if (!is_rare || !told.insert(trace).second) continue;
    const std::string text = fmt::format("{} of {} cases, such as {}: {}", count, cases, one.name,
                                         trace_text(trace, log));
    anomalies.push_back({.kind = Anomaly::Kind::RareVariant, .example = one.name, .text = text});
  }
}

}  // namespace

std::vector<Anomaly> find_anomalies(const EventLog& log, const Variants& variants,
                                    const std::vector<LoggedJob>& jobs) {
  std::vector<Anomaly> anomalies;
  add_long_waits(anomalies, jobs);
  add_repeated_failures(anomalies, jobs);
  add_rare_variants(anomalies, log, variants, jobs);
  return anomalies;
}

}  // namespace cs::mining
