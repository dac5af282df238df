#pragma once

#include "cache.h"
#include "caller.h"
#include "cluster_status/config/settings.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/text/time.h"
#include "error_reader.h"
#include "schedule.h"
#include "state.h"
#include "surroundings.h"

namespace cs::refresh {

/// One run's dealings with one live cluster. docs/architecture.md goes through the steps.
class Refresher {
 public:
  /// It loads the cache.
  Refresher(const Cluster& cluster, const ReadOptions& options, Surroundings surroundings);
  Refresher(const Refresher&) = delete;
  Refresher& operator=(const Refresher&) = delete;
  ~Refresher();

  /// Whether the main call is due, or a look at the VPN.
  bool has_work();
  /// Call it once.
  Reading run();

 private:
  // Whether to ask at all.
  bool is_forced() const;
  bool may_ask();
  bool take_lock();
  bool vpn_allows_asking();

  // The main call.
  void refresh_if_due();
  bool has_patience_for_nodes() const;
  void leave_nodes_to_background();
  void refresh();

  // The slow topics.
  void read_awaited_topics();
  void read_one_slow_topic();
  void read_slow_topic(scheduler::Topic topic);
  void leave_the_rest_to_background();

  Reading make_reading();

  const Cluster& cluster_;
  const Settings& settings_;
  const ReadOptions& options_;
  Surroundings surroundings_;
  os::Clock& clock_ = surroundings_.clock;
  Cache& cache_ = surroundings_.cache;

  sys_milliseconds started_at_;
  os::steady_time deadline_;
  CachedData data_;
  State& state_ = data_.state;
  Schedule schedule_;
  Caller caller_;
  ErrorReader error_reader_;
};

/// Runs a `Refresher`, and a second one if the cluster has turned out to run another scheduler.
Reading refresh_with_right_scheduler(const Cluster& cluster, const ReadOptions& options,
                                     const Surroundings& surroundings);

}  // namespace cs::refresh
