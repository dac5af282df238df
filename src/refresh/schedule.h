#pragma once

#include <string>
#include <vector>

#include "cache.h"
#include "cluster_status/config/settings.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/text/time.h"
#include "state.h"

namespace cs::refresh {

/// Decides what to ask the cluster, and when. It does no I/O.
class Schedule {
 public:
  Schedule(const Cluster& cluster, const ReadOptions& options, const CachedData& data);

  /// The sections that this run has a use for, whether they are in the cache or not.
  const std::vector<scheduler::Section>& wanted() const { return wanted_; }
  /// Between the reads of a section, pacing included.
  milliseconds interval(const scheduler::Section& section) const;
  /// Between the reads of the nodes and the user's jobs.
  milliseconds core_interval() const;

  /// What to ask for now. Empty when nothing is worth a call.
  std::vector<scheduler::Section> due(sys_milliseconds now, bool force) const;
  /// The query for those. After a failure it always has the nodes, since only they can show that
  /// all is well again.
  scheduler::Query next_query(sys_milliseconds now, bool force) const;
  /// When the next call will be worth it.
  sys_milliseconds next_call_at() const;

 private:
  const Attempt& last_attempt(const scheduler::Section& section) const;
  sys_milliseconds last_core_attempt() const;
  bool is_lacking(const scheduler::Section& section) const;
  bool has_expired(const scheduler::Section& section, sys_milliseconds now) const;
  bool is_due(const scheduler::Section& section, sys_milliseconds now, bool force) const;
  std::vector<std::string> probe_partitions() const;

  const Settings& settings_;
  const scheduler::Scheduler& scheduler_;
  const ReadOptions& options_;
  const CachedData& data_;
  std::vector<scheduler::Section> wanted_;
};

/// Those that the settings and the options call for, from a cluster or from a mock.
std::vector<scheduler::Section> wanted_sections(const Cluster& cluster, const ReadOptions& options);

}  // namespace cs::refresh
