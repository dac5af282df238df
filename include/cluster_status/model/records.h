// What the history keeps, as it is read back. Instants are seconds since 1970.
#pragma once

#include <functional>

#include "cluster_status/text/strings.h"

namespace cs {

/// A stretch over which a partition was watched and its counts stayed the same.
struct AvailabilitySpan {
  Int first = 0, last = 0;
  Int used = 0, available = 0, total = 0, most_on_a_node = 0;
};

struct JobEvent {
  /// One of `state_name`'s, or REQUEUED.
  std::string state;
  Int time = 0;
  /// The scheduler's own time, and not when we noticed.
  bool exact = true;
};

/// One run of one job or array task. A requeue, or a reused id, is another.
struct LoggedJob {
  /// `key` is unique in a log: the id, with "#2" for a second of that id, and the cluster where there are several.
  std::string key, cluster, id, number, name, user, group, account, partition, command;
  Strings after;
  std::optional<Int> cpus, memory, gpus;
  /// Empty for a job that was already there when recording began, and did not say.
  std::optional<Int> submit;
  /// For a requeued job, how many places before it in the list its last run is.
  std::optional<size_t> earlier_run;
  /// In order; never empty.
  std::vector<JobEvent> events;

  std::optional<Int> time_of(View state) const;
  /// When it left the queue.
  std::optional<Int> end() const;
  /// Seconds from submission to start.
  std::optional<Int> wait() const;
  /// The script's name without its folder; the job's name where there is no script.
  View activity() const;
};

struct JobFilter {
  /// A job counts when its first event is in [since, until).
  std::optional<Int> since, until;
  Strings accounts, users, partitions;
};

/// A question to a source of utilisation: this card's mean over (from, to], or with `latest` its last sample then.
struct UseWindow {
  View node;
  Int gpu = 0, from = 0, to = 0;
  bool latest = false;
  /// The plain number of the job that the mean is for, or 0.
  Int job = 0;
};
/// Answers in percent, one a window; empty where it has no sample.
using UseSource = std::function<std::vector<std::optional<double>>(const std::vector<UseWindow>&)>;

}  // namespace cs
