// An event log: cases, each a sequence of activities.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "cluster_status/history/records.h"
#include "cluster_status/text/time.h"

namespace cs::mining {

using history::LoggedJob;

/// A place in a log's list of activities. It is small, because a log may have millions of steps.
using Activity = uint32_t;

/// With more, the rarest are pooled as "(other)".
inline constexpr size_t kMostActivities = 1024;

struct Step {
  sys_milliseconds time;
  Activity activity = 0;
  /// Its place among the jobs that the log was made from, if it was made from jobs.
  uint32_t job = 0;
  bool exact = true;
};

struct Case {
  std::string name;
  std::vector<Step> steps;
};

struct EventLog {
  std::vector<std::string> activities;
  std::vector<Case> cases;

  int64_t event_count() const;
};

/// Numbers a log's activities in the order in which they first come.
class ActivityNumbers {
 public:
  explicit ActivityNumbers(EventLog& log) : log_(log) {}

  /// The name must outlive this.
  Activity number_of(std::string_view name) {
    const auto [entry, is_new] = numbers_.try_emplace(name, static_cast<Activity>(numbers_.size()));
    if (is_new) {
      log_.activities.emplace_back(name);
    }
    return entry->second;
  }

 private:
  EventLog& log_;
  std::unordered_map<std::string_view, Activity> numbers_;
};

/// What counts as a case.
enum class CaseNotion { Job, Workflow, Account };

/// For a job, the activities are its states. Otherwise they are the commands of the jobs that
/// started.
EventLog make_log(const std::vector<LoggedJob>& jobs, CaseNotion notion);

/// Returns how many activities it pooled.
int64_t pool_rare_activities(EventLog& log);

/// Replaces the names of users, accounts, groups, jobs and commands.
void pseudonymise(std::vector<LoggedJob>& jobs);

using Trace = std::vector<Activity>;
/// How many cases have each sequence.
using Variants = std::map<Trace, int64_t>;

Trace trace_of(const Case& one);
Variants variants_of(const EventLog& log);

}  // namespace cs::mining
