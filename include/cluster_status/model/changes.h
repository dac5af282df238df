// What happened to the user's jobs between one snapshot and the next. Moments are on the cluster's
// clock.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/folded_jobs.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/time.h"

namespace cs {

/// An unbroken run of measurements in which a card was idle, on this machine's clock.
struct IdleRun {
  sys_seconds first;
  sys_seconds latest;
};

struct TrackedJob {
  Job job;
  bool end_told = false;
  bool limit_told = false;
  bool idle_told = false;
  /// Since when the news of its failure has waited for its error line.
  std::optional<sys_seconds> held_since;
  /// When it was first missed from the queue with no known ending.
  std::optional<sys_seconds> missing_since;
  /// By "NODE/INDEX".
  std::map<std::string, IdleRun> idle_runs;
};

/// The request whose coming to fit the user wants to hear of.
struct WatchedFit {
  std::string request;
  /// Whether its next fit is news.
  bool armed = false;
  std::optional<sys_seconds> unfit_since;
};

/// All that has to be remembered from one refresh to the next.
struct JobMemory {
  /// Empty before the first refresh.
  std::optional<sys_seconds> since;
  sys_seconds updated;
  /// By id. Of the waiting jobs, only the first `kMostWholeJobs` are followed.
  std::map<std::string, TrackedJob> jobs;
  /// The ended jobs that no front end would list. Each has been told of, unless it is a task: then
  /// `jobs` has another of its array, which knows.
  FoldedJobs folded_jobs;
  /// The waiting jobs and arrays of which we have said that they will never start.
  std::set<std::string> stuck_told;
  /// A job ended or vanished after the accounting was last read.
  bool wants_accounting = false;
  WatchedFit fit;
};

struct TrackingRules {
  /// A card is idle after this long below this utilisation.
  seconds idle_time = 30min;
  int64_t idle_percent = 5;
  /// Between refreshes.
  seconds interval = 15s;
  /// This refresh asked the accounting, or the site has none. So a job that has vanished will not
  /// be explained later.
  bool accounting_asked = false;
  /// The news of a failure is to have its error line, which is read just after the refresh.
  bool awaits_error_lines = false;
};

struct Event {
  enum class Kind {
    Started,
    Completed,
    Failed,
    OutOfMemory,
    TimedOut,
    Preempted,
    Requeued,
    /// How is not known.
    Ended,
    NeverStarts,
    NearLimit,
    IdleGpus,
    /// The job has only the request as its name, and the partition.
    Fits,
    /// It stands for too many others to tell one by one.
    Summary
  };

  Kind kind = Kind::Summary;
  Job job;
  /// For a whole array, its tasks by state.
  std::map<JobState, int64_t> counts;
  /// What a summary stands for, and how many more there are.
  std::vector<Event> parts;
  int64_t more_parts = 0;

  int64_t count_of_parts() const { return count_of(parts) + more_parts; }
};

/// The `event` that a notification command gets, such as "near_limit".
std::string_view event_name(Event::Kind kind);

/// Brings `memory` up to a snapshot whose jobs were just read. The first call gives no events.
std::vector<Event> track_jobs(JobMemory& memory, const Snapshot& snapshot,
                              const TrackingRules& rules);

/// Keeps the jobs' error lines, and gives the events that have waited for them.
std::vector<Event> remember_error_lines(JobMemory& memory, const std::vector<Job>& explained);

/// Whether this fit is news. It is so once each time that it comes back, after staying away for
/// four refreshes.
bool track_fit(WatchedFit& watched, std::string_view request, bool fits, sys_seconds now,
               seconds interval);

/// Adds the ended jobs that the scheduler has forgotten, and what we know of the others: their
/// files, error lines and idle cards. Those that the memory has folded stay so with `may_fold`.
void add_remembered_jobs(const JobMemory& memory, Snapshot& snapshot, bool may_fold = false);

}  // namespace cs
