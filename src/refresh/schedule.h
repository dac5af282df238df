#pragma once

#include <optional>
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

  const ReadOptions& options() const { return options_; }
  /// Otherwise what came from the site's snapshot counts as lacking.
  bool may_use_snapshot() const;
  /// The sections that this run has a use for, whether they are in the cache or not.
  const std::vector<scheduler::Section>& wanted() const { return wanted_; }
  /// Between the reads of a section, pacing included.
  milliseconds interval(const scheduler::Section& section) const;
  /// That of the topic's first section.
  milliseconds interval(scheduler::Topic topic) const { return interval(first_about(topic)); }
  /// The same for a site that answers at once.
  seconds usual_interval(scheduler::Topic topic) const;
  /// Between the reads of the nodes, and of the user's jobs unless those are slow.
  milliseconds core_interval() const;
  /// The same with the wait for the site's snapshot, where that is in use.
  milliseconds data_interval() const { return core_interval() + data_.state.snapshot_interval; }
  /// Jobs may have ended, and been forgotten by the scheduler, since the user's were last read.
  bool may_have_missed_endings(sys_milliseconds now) const;

  // What has been learnt of the site's speed.

  /// False after the nodes, or the shell before them, ran out of time.
  bool knows_time_of_nodes() const;
  /// The main call takes longer than a front end should wait.
  bool nodes_are_slow() const;
  /// It is left out of the main call, and has one of its own.
  bool is_slow(const scheduler::Section& section) const;
  std::vector<scheduler::Section> slow_sections() const;
  /// How long this run gives the main call.
  milliseconds patience() const;
  /// How long it waits for a slow topic. Empty where it leaves that to the background.
  std::optional<milliseconds> patience_for(scheduler::Topic topic) const;

  // The slow topics.

  /// The most wanted first.
  std::vector<scheduler::Topic> slow_topics_due(sys_milliseconds now) const;
  scheduler::Query slow_query(scheduler::Topic topic, sys_milliseconds now) const;

  // The main call.

  /// What to ask for now. Empty when nothing is worth a call.
  std::vector<scheduler::Section> due(sys_milliseconds now, bool force) const;
  /// The query for those. After a failure it always has the nodes, since only they can show that
  /// all is well again.
  scheduler::Query next_query(sys_milliseconds now, bool force) const;
  /// When the next call will be worth it.
  sys_milliseconds next_call_at() const;

 private:
  const Attempt& last_attempt(const scheduler::Section& section) const;
  const scheduler::Section& first_about(scheduler::Topic topic) const;
  const Attempt& nodes_attempt() const {
    return last_attempt(first_about(scheduler::Topic::Nodes));
  }
  bool is_core(const scheduler::Section& section) const;
  milliseconds nodes_lasted() const;
  milliseconds time_of_nodes() const;
  seconds main_budget() const;
  bool is_pointless(const scheduler::Section& section) const;
  std::vector<scheduler::Section> slow_sections_due(scheduler::Topic topic,
                                                    sys_milliseconds now) const;
  scheduler::Query query_for(std::vector<scheduler::Section> sections, seconds budget,
                             sys_milliseconds now) const;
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

/// The time between two reads. `took` is the scheduler's time. `lasted` includes the link's and the
/// login node's, which rest for as long again.
milliseconds paced(seconds usual, milliseconds took, milliseconds lasted);

/// Whether the topic can do without the main call, should it be slow.
bool may_be_read_alone(scheduler::Topic topic);

/// Those that the settings and the options call for, from a cluster or from a mock.
std::vector<scheduler::Section> wanted_sections(const Cluster& cluster, const ReadOptions& options);

}  // namespace cs::refresh
