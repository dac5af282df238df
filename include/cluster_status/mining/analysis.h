// All that `analyze` finds in a log. docs/mining.md has the methods.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/mining/discovery.h"
#include "cluster_status/mining/event_log.h"
#include "cluster_status/text/time.h"

namespace cs::mining {

/// Of some durations: the median, and the 95th percentile by nearest rank.
struct Spread {
  int64_t count = 0;
  double median_seconds = 0;
  double p95_seconds = 0;
};

/// There is at least one.
Spread spread_of(std::vector<milliseconds> durations);

/// One activity directly follows another.
struct Edge {
  Activity from = 0;
  Activity to = 0;
  Spread gaps;
};

/// A run of one account's submissions, in which some window has at least the method's number of
/// jobs.
struct Batch {
  std::string account;
  sys_seconds first;
  sys_seconds last;
  int64_t jobs = 0;
};

struct Anomaly {
  enum class Kind { LongWait, RepeatedFailures, RareVariant };

  Kind kind = Kind::LongWait;
  /// The job or the case to look at.
  std::string example;
  std::string text;
};

/// Its `kind` in the JSON, such as "long_wait".
std::string_view anomaly_name(Anomaly::Kind kind);

struct Method {
  double noise = 0.2;
  int64_t batch_jobs = 15;
  seconds batch_window = 15min;
};

struct ActivityCounts {
  std::string name;
  int64_t occurrences = 0;
  /// How many cases it starts, and how many it ends.
  int64_t starts = 0;
  int64_t ends = 0;
};

struct Analysis {
  Method method;
  std::vector<std::string> notes;
  /// Which jobs were chosen, in words. Empty for all.
  std::string filter;
  // A saved file may not tell these, and the figures that need them then mean nothing.
  bool knows_times = true;
  bool knows_dependencies = true;
  int64_t cases = 0;
  int64_t events = 0;
  int64_t variants = 0;
  sys_seconds first;
  sys_seconds last;
  std::vector<ActivityCounts> activities;
  /// The most frequent comes first.
  std::vector<Edge> edges;
  ProcessTree tree;
  PetriNet net;
  Replay replay;
  std::vector<Batch> batches;
  std::vector<Anomaly> anomalies;

  const std::string& name_of(Activity activity) const { return activities.at(activity).name; }
};

std::vector<Batch> find_batches(const std::vector<LoggedJob>& jobs, const Method& method);

/// `jobs` is empty for a log that is of no jobs.
Analysis analyse(EventLog log, const std::vector<LoggedJob>& jobs, const Method& method);

}  // namespace cs::mining
