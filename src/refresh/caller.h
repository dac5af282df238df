#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "answers.h"
#include "cache.h"
#include "cluster_status/config/settings.h"
#include "cluster_status/model/changes.h"
#include "cluster_status/model/failure.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/text/time.h"
#include "schedule.h"
#include "sign_ins.h"
#include "state.h"
#include "transport.h"

namespace cs::refresh {

/// What a run's own calls have brought.
struct Findings {
  /// How many calls it made.
  int64_t calls = 0;
  std::vector<scheduler::Section> fresh;
  std::vector<Event> events;
  /// As in `Reading`.
  std::optional<seconds> log_reach;
  /// Of the capture as it is now, if one was made on the way.
  std::optional<Snapshot> snapshot;
  /// A failure that only this run has, and that is not stored.
  Failure own_failure;
};

/// Makes a run's calls to the login node, and puts what comes of them into the cache.
class Caller {
 public:
  Caller(const Cluster& cluster, const Schedule& schedule, CachedData& data, os::Clock& clock,
         Transport& transport, Cache& cache, std::function<uint64_t()> random);

  void load_cache();
  /// Loads it if another run has stored anything since, and says whether that was so.
  bool reload_cache();
  void store_state();

  /// Whether the record of sign-ins lets a call go out.
  bool may_sign_in(bool forced);
  /// Whether an open connection makes signing in needless.
  bool has_way_in();

  /// Whether the login node was found to have another scheduler than this run asks.
  bool has_wrong_scheduler() const;

  /// The main lock must be held. A call in the slow lane lets go of it while it waits, and has it
  /// again afterwards unless that proves impossible. Returns whether it is held.
  bool call(Lane lane, scheduler::Query query, os::steady_time deadline, bool forced);

  Findings findings;

 private:
  std::vector<std::string> credentials() const;
  void settle_sign_in(Call& call, const std::optional<Moment>& counted_ahead, bool may_dial);
  bool should_detect_scheduler(bool forced) const;
  bool keep_detection(const Call& call);
  void keep_reply(const Call& call, os::steady_time deadline);
  void record_failure(const Call& call, Failure failure);
  bool read_agents(sys_milliseconds asked_at, os::steady_time deadline);
  std::error_code store_results(const std::vector<scheduler::Section>& fresh,
                                bool may_have_missed_endings);

  const Cluster& cluster_;
  const Settings& settings_;
  const Schedule& schedule_;
  CachedData& data_;
  State& state_ = data_.state;
  os::Clock& clock_;
  Transport& transport_;
  Cache& cache_;
  std::function<uint64_t()> random_;
  /// The cache's, when we last loaded or stored it.
  std::string stamp_;
};

}  // namespace cs::refresh
