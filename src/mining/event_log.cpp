#include "cluster_status/mining/event_log.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/job.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "workflows.h"

namespace cs::mining {
namespace {

EventLog log_of_states(const std::vector<LoggedJob>& jobs) {
  EventLog log;
  ActivityNumbers activities(log);
  log.cases.reserve(jobs.size());
  for (uint32_t i = 0; i < jobs.size(); ++i) {
    Case one{.name = jobs[i].key};
    one.steps.reserve(jobs[i].events.size());
    for (const history::JobEvent& event : jobs[i].events) {
      one.steps.push_back({.time = event.time,
                           .activity = activities.number_of(state_name(event.state)),
                           .job = i,
                           .exact = event.exact});
    }
    log.cases.push_back(std::move(one));
  }
  return log;
}

EventLog log_of_starts(const std::vector<LoggedJob>& jobs,
                       const std::function<std::string(size_t job)>& case_name_of) {
  EventLog log;
  ActivityNumbers activities(log);
  std::unordered_map<std::string, size_t> places;
  for (uint32_t i = 0; i < jobs.size(); ++i) {
    const auto start = jobs[i].start();
    if (!start) continue;
    const auto [place, is_new] = places.try_emplace(case_name_of(i), log.cases.size());
    if (is_new) {
      log.cases.push_back({.name = place->first});
    }
    log.cases[place->second].steps.push_back(
        {.time = *start, .activity = activities.number_of(jobs[i].activity()), .job = i});
  }

  // Within one second, a job comes after those that it could have depended on.
  const auto comes_before = [&](const Step& a, const Step& b) {
    if (a.time != b.time) return a.time < b.time;
    return parse_int(whole_id_of(jobs[a.job].id)) < parse_int(whole_id_of(jobs[b.job].id));
  };
  for (Case& one : log.cases) {
    std::ranges::stable_sort(one.steps, comes_before);
  }
  return log;
}

}  // namespace

int64_t EventLog::event_count() const {
  int64_t count = 0;
  for (const Case& one : cases) {
    count += count_of(one.steps);
  }
  return count;
}

EventLog make_log(const std::vector<LoggedJob>& jobs, CaseNotion notion) {
  if (notion == CaseNotion::Job) return log_of_states(jobs);
  if (notion == CaseNotion::Account) {
    return log_of_starts(
        jobs, [&](size_t job) { return fmt::format("{}/{}", jobs[job].account, jobs[job].group); });
  }
  const std::vector<size_t> first_jobs = find_workflows(jobs);
  return log_of_starts(jobs, [&](size_t job) { return jobs[first_jobs[job]].key; });
}

int64_t pool_rare_activities(EventLog& log) {
  const size_t count = log.activities.size();
  if (count <= kMostActivities) return 0;
  std::vector<int64_t> uses(count);
  for (const Case& one : log.cases) {
    for (const Step& step : one.steps) {
      ++uses[step.activity];
    }
  }
  std::vector<Activity> commonest_first(count);
  std::iota(commonest_first.begin(), commonest_first.end(), 0);
  std::ranges::stable_sort(commonest_first, std::greater<>(),
                           [&](Activity activity) { return uses[activity]; });
  commonest_first.resize(kMostActivities - 1);

  // The pool is number 0, which is what each activity gets unless it is kept.
  std::vector<std::string> kept{"(other)"};
  std::vector<Activity> new_numbers(count);
  for (const Activity activity : commonest_first) {
    new_numbers[activity] = static_cast<Activity>(kept.size());
    kept.push_back(log.activities[activity]);
  }
  for (Case& one : log.cases) {
    for (Step& step : one.steps) {
      step.activity = new_numbers[step.activity];
    }
  }
  log.activities = std::move(kept);
  return static_cast<int64_t>(count - commonest_first.size());
}

void pseudonymise(std::vector<LoggedJob>& jobs) {
  std::map<std::string_view, std::map<std::string, size_t>> numbers_by_kind;
  const auto replace = [&](std::string_view kind, std::string& name) {
    if (name.empty()) return;
    auto& numbers = numbers_by_kind[kind];
    const size_t number = numbers.try_emplace(name, numbers.size() + 1).first->second;
    name = fmt::format("{}{}", kind, number);
  };
  for (LoggedJob& job : jobs) {
    job.command = job.activity();
    replace("command", job.command);
    replace("user", job.user);
    replace("account", job.account);
    replace("group", job.group);
    replace("job", job.name);
  }
}

Trace trace_of(const Case& one) {
  Trace trace;
  trace.reserve(one.steps.size());
  for (const Step& step : one.steps) {
    trace.push_back(step.activity);
  }
  return trace;
}

Variants variants_of(const EventLog& log) {
  Variants variants;
  for (const Case& one : log.cases) {
    ++variants[trace_of(one)];
  }
  return variants;
}

}  // namespace cs::mining
