// From settings to a reading: from the cache where that is fresh, and else from the cluster.

#pragma once

#include <cstdint>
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

struct Cluster {
  Settings settings;
  /// Never null.
  const scheduler::Scheduler* scheduler = nullptr;
  /// Among the config's clusters, from 1. It is 0 where there is only one.
  int64_t place = 0;
};

struct ReadOptions {
  /// Ask for everything now, whatever the cache or a back-off says.
  bool force = false;
  /// Wait for another run's refresh, and never settle for the last result.
  bool wait = false;
  /// Never ask the cluster.
  bool cached_only = false;
  /// The caller comes back at `Reading::next_at`, so it needs no slack.
  bool looping = false;
  // The front ends never need these.
  bool with_all_jobs = false;
  bool with_job_log = false;
  bool with_hidden_nodes = false;
  bool with_environment = false;
};

struct Reading {
  Report report;
  scheduler::Capture capture;
  /// What this call itself read from the cluster.
  std::vector<scheduler::Section> fresh;
  /// What has happened since the refresh before.
  std::vector<Event> events;
  /// When it is worth calling again.
  sys_milliseconds next_at;
};

/// The pause before another try, where no setting says how long.
inline constexpr seconds kDefaultPause = 15s;

/// Never throws for what the cluster, the network or the cache does.
Reading read_cluster(const Cluster& cluster, const ReadOptions& options);

/// Whether `read_cluster` would do more than read the cache.
bool is_due(const Cluster& cluster, const ReadOptions& options);

/// Changes whenever any run finishes a refresh.
std::string cache_stamp(const Cluster& cluster);

/// One more query, outside the cache and its pacing.
ssh::Exchange query_cluster(const Cluster& cluster, scheduler::Query query);

/// Opens the shared connection on our terminal, and forgets earlier refusals. False if ssh fails.
bool sign_in(const Cluster& cluster);

}  // namespace cs::refresh
