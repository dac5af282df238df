// What happened to the user's jobs between one snapshot and the next.
#pragma once

#include "cluster_status/model/snapshot.h"

namespace cs {

struct TrackedJob {
  Job job;
  bool end_told = false, limit_told = false, idle_told = false;
  /// When it was first missed from the queue with no known ending.
  std::optional<Int> missing_since;
  /// By card: the first and the latest of an unbroken run of idle measurements.
  std::map<std::string, std::pair<Int, Int>> idle;
};

/// All that has to be remembered from one refresh to the next. Instants are on the cluster's clock.
struct JobMemory {
  /// Empty before the first refresh.
  std::optional<Int> since;
  Int updated = 0;
  std::map<std::string, TrackedJob> jobs;
  /// A job ended or vanished after the accounting was last read.
  bool wants_accounting = false;
  /// The watched request, whether its next fit is news, and since when it has not fitted.
  std::string fit_request;
  bool fit_armed = false;
  std::optional<Int> unfit_since;
};

struct Watch {
  Int idle_seconds = 1800;
  Int idle_percent = 5;
  Int interval = 15;
  /// This refresh asked the accounting, or the site has none: a vanished job will not be explained later.
  bool accounting_asked = false;
};

struct Event {
  /// started, completed, failed, out_of_memory, timed_out, preempted, requeued, ended, near_limit, idle_gpus, fits,
  /// summary.
  std::string kind;
  Job job = {};
  /// For an array, tasks by state; for a summary, empty.
  std::map<JobState, Int> counts = {};
  /// What a summary stands for.
  std::vector<Event> parts = {};
};

/// Brings `memory` up to a snapshot whose jobs were just read. The first call gives no events.
std::vector<Event> track(JobMemory& memory, const Snapshot& snapshot, const Watch& watch);
/// Whether this fit is news: true once each time it comes back, after staying away for four refreshes.
bool track_fit(JobMemory& memory, View request, bool fits, Int now, Int interval);
/// Adds the ended jobs that the scheduler has forgotten, and marks idle cards.
void recall(const JobMemory& memory, Snapshot& snapshot);

}  // namespace cs
