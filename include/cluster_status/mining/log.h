// An event log: cases, each a sequence of activities.
#pragma once

#include <map>

#include "cluster_status/model/records.h"

namespace cs::mining {

/// With more, the rarest are pooled as "(other)".
inline constexpr size_t kMostActivities = 1024;

struct Step {
  /// Milliseconds since 1970.
  Int time = 0;
  int activity = 0;
  /// Its place among the jobs that the log was made from, or -1.
  int job = -1;
  bool exact = true;
};

struct Case {
  std::string name;
  std::vector<Step> steps = {};
};

struct Log {
  Strings activities;
  std::vector<Case> cases;
  Int events() const;
};

enum class Notion { Job, Workflow, Account };

/// For a job the activities are its states; otherwise they are the commands of the jobs that started.
Log make_log(const std::vector<LoggedJob>& jobs, Notion notion);
/// For each job, the first job of its connected component in the dependency graph.
std::vector<size_t> workflows(const std::vector<LoggedJob>& jobs);
/// Returns how many activities it pooled.
Int pool_rare_activities(Log& log);
/// Replaces the names of users, accounts, groups, jobs and commands.
void pseudonymise(std::vector<LoggedJob>& jobs);

using Trace = std::vector<int>;
/// How many cases have each sequence.
using Variants = std::map<Trace, Int>;
Variants variants_of(const Log& log);

/// How to read what could mean two things: 3/4/2026, or a number such as 46095.
enum class DateOrder { Unknown, DayFirst, MonthFirst, Days, Seconds };
/// A log as people save it. Times without a zone are UTC. Throws `UsageError`, naming `name` and the line.
Log read_csv_log(View bytes, View name, DateOrder order);

}  // namespace cs::mining
