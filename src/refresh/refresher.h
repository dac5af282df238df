// One run's dealings with one live cluster.
#pragma once

#include "cache.h"
#include "cluster_status/model/fit.h"
#include "cluster_status/os/lock.h"
#include "link.h"
#include "schedule.h"

namespace cs::refresh {

class Refresher {
 public:
  Refresher(const Settings& settings, const Ask& ask);
  Refresher(const Refresher&) = delete;
  Refresher& operator=(const Refresher&) = delete;
  ~Refresher() = default;

  bool has_work();
  Reading run();

 private:
  void load();
  Schedule schedule() const { return {settings_, ask_, state_, reading_.capture, memory_.wants_accounting}; }
  bool forced() const { return ask_.force && !(state_.forced_at >= started_ && state_.forced_at <= os::wall_ms()); }
  std::string credentials() const;
  bool may_ask();
  bool take_lock();
  void refresh();
  bool vpn_allows();
  void ask_cluster();
  Failure keep(const Exchange& exchange, const slurm::Query& query, Int at);
  void read_agents(const Link& link, Int at);
  void follow_jobs(const Snapshot& snapshot);
  void note_failure(const Failure& failure);
  Failure cache_failure(const std::string& cause) const;

  Reading finish();
  void drop_outdated();
  void add_warnings();

  const Settings& settings_;
  const Ask& ask_;
  Cache cache_;
  os::DirLock lock_;
  Int started_;
  os::Millis deadline_;
  State state_;
  JobMemory memory_;
  Reading reading_;
  std::optional<Snapshot> snapshot_;
  /// One that this run alone has, and that is not stored.
  Failure own_failure_;
};

/// NOTIFY_FIT as a request. Throws `UsageError`.
Request watched_request(const Settings& settings);

}  // namespace cs::refresh
