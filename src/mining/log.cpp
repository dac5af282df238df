#include "cluster_status/mining/log.h"

#include <numeric>
#include <unordered_map>

#include "cluster_status/text/format.h"

namespace cs::mining {
namespace {

class Components {
 public:
  explicit Components(size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }
  size_t first_of(size_t item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }
  void join(size_t a, size_t b) {
    a = first_of(a);
    b = first_of(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }

 private:
  std::vector<size_t> parents_;
};

}  // namespace

Int Log::events() const {
  return std::accumulate(cases.begin(), cases.end(), Int{0},
                         [](Int sum, const Case& one) { return sum + count_of(one.steps); });
}

std::vector<size_t> workflows(const std::vector<LoggedJob>& jobs) {
  // A dependency names a job by its id, its plain number, or its array's id.
  std::unordered_map<View, std::vector<size_t>> by_id;
  for (const auto& job : jobs) {
    for (const auto& id : job.after) by_id[id];
  }
  Components components(jobs.size());
  for (size_t i = 0; i < jobs.size(); ++i) {
    const View array = View(jobs[i].id).substr(0, jobs[i].id.find_first_of("_+"));
    for (const View id : {View(jobs[i].id), View(jobs[i].number), array}) {
      if (const auto found = by_id.find(id);
          found != by_id.end() && (found->second.empty() || found->second.back() != i))
        found->second.push_back(i);
    }
    if (jobs[i].earlier_run) components.join(i, i - *jobs[i].earlier_run);
  }
  for (size_t i = 0; i < jobs.size(); ++i) {
    for (const auto& id : jobs[i].after) {
      // Ids are reused: it means the latest submission of that id that came no later than itself.
      std::optional<Int> meant;
      const auto& candidates = by_id[id];
      for (auto other = candidates.rbegin(); other != candidates.rend(); ++other) {
        const Int submitted = jobs[*other].events[0].time;
        if (jobs[*other].cluster != jobs[i].cluster ||
            (submitted > jobs[i].events[0].time && *other != candidates[0]) || submitted != meant.value_or(submitted))
          continue;
        meant = submitted;
        components.join(i, *other);
      }
    }
  }
  std::vector<size_t> firsts(jobs.size());
  for (size_t i = 0; i < jobs.size(); ++i) firsts[i] = components.first_of(i);
  return firsts;
}

Log make_log(const std::vector<LoggedJob>& jobs, Notion notion) {
  Log log;
  std::unordered_map<View, int> numbers;
  const auto activity = [&](View name) {
    const auto [entry, added] = numbers.try_emplace(name, static_cast<int>(numbers.size()));
    if (added) log.activities.emplace_back(name);
    return entry->second;
  };
  const auto firsts = notion == Notion::Workflow ? workflows(jobs) : std::vector<size_t>();
  std::unordered_map<std::string, size_t> places;
  for (size_t i = 0; i < jobs.size(); ++i) {
    const LoggedJob& job = jobs[i];
    if (notion == Notion::Job) {
      auto& steps = log.cases.emplace_back(Case{job.key}).steps;
      steps.reserve(job.events.size());
      for (const auto& event : job.events)
        steps.push_back({event.time * 1000, activity(event.state), static_cast<int>(i), event.exact});
    } else if (const auto start = job.time_of("RUNNING")) {
      const auto [place, added] = places.try_emplace(
          notion == Notion::Workflow ? jobs[firsts[i]].key : fill("{}/{}", job.account, job.group), log.cases.size());
      if (added) log.cases.push_back({place->first});
      log.cases[place->second].steps.push_back({*start * 1000, activity(job.activity()), static_cast<int>(i)});
    }
  }
  // Within one second, a job comes after those that it could have depended on.
  const auto order = [&](const Step& step) {
    return std::pair(step.time, to_int(before(jobs[static_cast<size_t>(step.job)].id, '_')));
  };
  for (size_t i = 0; notion != Notion::Job && i < log.cases.size(); ++i)
    std::stable_sort(log.cases[i].steps.begin(), log.cases[i].steps.end(), [&](const Step& a, const Step& b) {
      return a.time != b.time ? a.time < b.time : order(a) < order(b);
    });
  return log;
}

Int pool_rare_activities(Log& log) {
  if (log.activities.size() <= kMostActivities) return 0;
  std::vector<std::pair<Int, size_t>> uses(log.activities.size());
  for (size_t i = 0; i < uses.size(); ++i) uses[i].second = i;
  for (const auto& one : log.cases) {
    for (const auto& step : one.steps) --uses[static_cast<size_t>(step.activity)].first;
  }
  std::sort(uses.begin(), uses.end());
  Strings kept{"(other)"};
  std::vector<int> numbers(uses.size());
  for (size_t i = 0; i + 1 < kMostActivities; ++i) {
    numbers[uses[i].second] = static_cast<int>(kept.size());
    kept.push_back(log.activities[uses[i].second]);
  }
  for (auto& one : log.cases) {
    for (auto& step : one.steps) step.activity = numbers[static_cast<size_t>(step.activity)];
  }
  log.activities = std::move(kept);
  return count_of(uses) - count_of(log.activities) + 1;
}

void pseudonymise(std::vector<LoggedJob>& jobs) {
  std::map<View, std::map<std::string, size_t>> known;
  const auto replace = [&](View kind, std::string& name) {
    if (!name.empty()) name = fill("{}{}", kind, known[kind].try_emplace(name, known[kind].size() + 1).first->second);
  };
  for (auto& job : jobs) {
    job.command = job.activity();
    replace("command", job.command);
    replace("user", job.user);
    replace("account", job.account);
    replace("group", job.group);
    replace("job", job.name);
  }
}

Variants variants_of(const Log& log) {
  Variants variants;
  Trace trace;
  for (const auto& one : log.cases) {
    trace.clear();
    for (const auto& step : one.steps) trace.push_back(step.activity);
    ++variants[trace];
  }
  return variants;
}

}  // namespace cs::mining
