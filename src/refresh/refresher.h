#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "cache.h"
#include "cluster_status/config/settings.h"
#include "cluster_status/model/changes.h"
#include "cluster_status/model/failure.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/process.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/ssh/link.h"
#include "cluster_status/text/time.h"
#include "schedule.h"
#include "state.h"
#include "transport.h"

namespace cs::refresh {

/// All that a refresh touches outside itself. Tests pass stand-ins, and so run days in moments.
struct Surroundings {
  os::Clock& clock;
  Transport& transport;
  Cache& cache;
  std::function<uint64_t()> random;
};

/// One run's dealings with one live cluster. docs/architecture.md goes through the steps.
class Refresher {
 public:
  /// It loads the cache.
  Refresher(const Cluster& cluster, const ReadOptions& options, Surroundings surroundings);
  Refresher(const Refresher&) = delete;
  Refresher& operator=(const Refresher&) = delete;
  ~Refresher() { cache_.unlock(); }

  /// Whether `run` would do more than read the cache.
  bool has_work();
  /// Call it once.
  Reading run();

 private:
  // Whether to ask at all.
  void load_cache();
  bool is_forced() const;
  std::string current_credentials() const;
  bool may_ask();
  bool take_lock();
  bool vpn_allows_asking();

  // Asking, in the order of the steps.
  void refresh();
  void ask_cluster();
  ssh::Exchange send_query(const scheduler::Query& query, sys_milliseconds now);
  void keep_answers(const scheduler::Query& query, const scheduler::Reply& reply,
                    sys_milliseconds asked_at);
  void read_agents(sys_milliseconds asked_at);
  std::error_code store_results();
  void record_failure(Failure failure);

  Reading make_reading();
  void restart_deadline();
  os::Heartbeat heartbeat();

  const Cluster& cluster_;
  const Settings& settings_;
  const ReadOptions& options_;
  os::Clock& clock_;
  Transport& transport_;
  Cache& cache_;
  std::function<uint64_t()> random_;

  sys_milliseconds started_at_;
  os::steady_time deadline_;
  CachedData data_;
  State& state_ = data_.state;
  Schedule schedule_;

  // What this run has found.
  std::vector<scheduler::Section> fresh_;
  std::vector<Event> events_;
  std::optional<Snapshot> snapshot_;
  /// A failure that only this run has, and that is not stored.
  Failure own_failure_;
};

}  // namespace cs::refresh
