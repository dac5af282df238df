// What the history keeps, as it is read back.

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/text/time.h"

namespace cs::history {

/// A stretch over which a partition was watched, and its GPU counts stayed the same.
struct AvailabilitySpan {
  sys_seconds first;
  sys_seconds last;
  int64_t used = 0;
  int64_t available = 0;
  int64_t total = 0;
  int64_t most_on_a_node = 0;
};

/// By partition, and in order of time. The whole cluster has an empty name.
using AvailabilityHistory = std::map<std::string, std::vector<AvailabilitySpan>>;

struct GpuTypeHistory {
  /// Ours, such as "A100 80G", and the site's.
  std::string name;
  std::vector<std::string> site_names;
  bool mig = false;
  AvailabilityHistory partitions;
};

/// The names that the recorded jobs have.
struct JobNames {
  std::set<std::string> users;
  std::set<std::string> accounts;
  std::set<std::string> partitions;
};

struct JobEvent {
  JobState state = JobState::Pending;
  sys_seconds time;
  /// The time is the scheduler's own, and not that at which we noticed.
  bool exact = true;
};

/// One run of one job or array task. A requeue, or an id that is used again, makes another.
struct LoggedJob {
  /// Unique in a log: the id, with "#2" for a second of that id, and after the cluster where there
  /// are several.
  std::string key;
  std::string cluster;
  std::string id;
  std::string number;
  std::string name;
  std::string user;
  std::string group;
  std::string account;
  std::string partition;
  std::string command;
  std::vector<std::string> depends_on;
  std::optional<int64_t> cpus;
  /// In MiB.
  std::optional<int64_t> memory;
  std::optional<int64_t> gpus;
  /// Empty for a job that was already there when recording began, and did not say.
  std::optional<sys_seconds> submit;
  /// For a requeued job, how many places before it in the list its last run is.
  std::optional<size_t> earlier_run;
  /// In order, and never empty.
  std::vector<JobEvent> events;

  sys_seconds first_seen() const { return events.front().time; }
  std::optional<sys_seconds> start() const;
  /// When it left the queue.
  std::optional<sys_seconds> end() const;
  /// From its submission to its start.
  std::optional<seconds> wait() const;
  /// The script's name without its folder, or the job's name where there is no script.
  std::string_view activity() const;
};

/// An empty list lets every job pass.
struct JobFilter {
  /// A job passes when its first event is from `since`, and before `until`.
  std::optional<sys_seconds> since;
  std::optional<sys_seconds> until;
  std::vector<std::string> accounts;
  std::vector<std::string> users;
  std::vector<std::string> partitions;
};

/// Gives the jobs, which are in order of time, their keys and their earlier runs, and drops those
/// that do not pass. Keys count those too, so that a job has the same key under every filter.
void name_and_filter(std::vector<LoggedJob>& jobs, const JobFilter& filter, bool several_clusters);

/// A question to a source of utilisation: one card's mean after `from`, and up to `to`.
struct UseWindow {
  std::string_view node;
  int64_t gpu = 0;
  sys_seconds from;
  sys_seconds to;
  /// It asks for the last sample in that time, in place of the mean.
  bool latest = false;
  /// The plain number of the job that the mean is for, or 0.
  int64_t job = 0;
};

/// In percent, one for each window. An answer is empty where there is no sample.
using UseAnswers = std::vector<std::optional<double>>;
using UseSource = std::function<UseAnswers(const std::vector<UseWindow>&)>;

}  // namespace cs::history
