// From settings to a reading: from the cache where that is fresh, and else from the cluster.

#pragma once

#include <any>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/config/settings.h"
#include "cluster_status/model/changes.h"
#include "cluster_status/model/report.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/ssh/link.h"
#include "cluster_status/text/time.h"

namespace cs::refresh {

/// The scheduler that a cluster is taken to run. Reading the cluster may show that it is another,
/// which then holds for every copy of this.
class SchedulerInUse {
 public:
  explicit SchedulerInUse(const scheduler::Scheduler& first)
      : current_(std::make_shared<std::atomic<const scheduler::Scheduler*>>(&first)) {}

  const scheduler::Scheduler& operator*() const { return *current_->load(); }
  const scheduler::Scheduler* operator->() const { return current_->load(); }
  void change_to(const scheduler::Scheduler& other) const { current_->store(&other); }

 private:
  std::shared_ptr<std::atomic<const scheduler::Scheduler*>> current_;
};

struct Cluster {
  Settings settings;
  SchedulerInUse scheduler;
  /// Among the config's clusters, from 1. It is 0 where there is only one.
  int64_t place = 0;
};

struct ReadOptions {
  /// Ask for everything now, whatever the cache or a back-off says.
  bool force = false;
  /// Wait for another run's refresh, and never settle for the last result. Where the nodes or the
  /// user's jobs are known to be slow, wait as long as they need.
  bool wait = false;
  /// With `wait`: do so for every slow topic.
  bool wait_for_all = false;
  /// Nobody waits for this run. It makes one of the calls that are too slow for the others.
  bool in_background = false;
  /// Never ask the cluster.
  bool cached_only = false;
  /// The caller comes back at `Reading::next_at`, so it needs no slack.
  bool looping = false;
  /// The user's jobs are read anew, unless they were asked for since then.
  std::optional<sys_milliseconds> jobs_not_before;
  /// Failed jobs get the line of their output that tells why. That is for the user's eyes only.
  /// With `wait`, the run waits for those that are yet to be read.
  bool with_error_lines = false;
  /// Only a front end is to show the user's jobs, so those of a huge sweep may be folded.
  bool may_fold_jobs = false;
  /// As in `scheduler::ReadingHints`.
  std::any* memo = nullptr;
  /// The site's snapshot will do, unless `force` is set. Otherwise what came from it is read anew.
  bool may_use_snapshot = false;
  // The front ends never need these.
  bool with_all_jobs = false;
  /// All jobs, but only where the queue does not tell what each asks for.
  bool with_requests = false;
  bool with_job_log = false;
  bool with_hidden_nodes = false;
  bool with_environment = false;

  bool wants_all_jobs_of(const Cluster& cluster) const {
    return with_all_jobs || (with_requests && !cluster.scheduler->queue_tells_requests());
  }
};

struct Reading {
  Report report;
  scheduler::Capture capture;
  /// Whether this call itself asked the cluster, and what it read.
  bool has_asked = false;
  std::vector<scheduler::Section> fresh;
  /// The sections that the site should have, and that failed when they were last asked for.
  std::vector<scheduler::Section> failed;
  /// Where `Topic::JobLog` is fresh, how far back from its reading it goes.
  std::optional<seconds> log_reach;
  /// What has happened since the refresh before.
  std::vector<Event> events;
  /// When it is worth calling again.
  sys_milliseconds next_at;
};

// The hidden flags with which this program starts itself to read what is slow.
inline constexpr const char* kBackgroundFlag = "--background";
inline constexpr const char* kWithAllJobsFlag = "--background-all-jobs";
inline constexpr const char* kWithJobLogFlag = "--background-job-log";

/// The pause before another try, where no setting says how long.
inline constexpr seconds kDefaultPause = 15s;

/// Never throws for what the cluster, the network or the cache does.
Reading read_cluster(const Cluster& cluster, const ReadOptions& options);

/// Whether `read_cluster` would do more than read the cache.
bool is_due(const Cluster& cluster, const ReadOptions& options);

/// Changes whenever any run stores something.
std::string cache_stamp(const Cluster& cluster);

/// One more query, outside the cache and its pacing.
ssh::Exchange query_cluster(const Cluster& cluster, scheduler::Query query,
                            const scheduler::AnswerStream::Receiver& on_answer = {});

/// A command whose standard streams are a connection from the login node to that address. It goes
/// over the connection that a reading has left open, and throws `std::runtime_error` without one.
os::Command tunnel_through_login_node(const Cluster& cluster, const std::string& host,
                                      int64_t port);

/// Opens the shared connection on our terminal, and forgets earlier refusals. False if ssh fails.
bool sign_in(const Cluster& cluster);

}  // namespace cs::refresh
