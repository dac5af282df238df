// All that `analyze` finds in a log.
#pragma once

#include "cluster_status/mining/discovery.h"

namespace cs::mining {

/// The median, and the 95th percentile by nearest rank.
struct Spread {
  Int count = 0;
  double median = 0, p95 = 0;
};
/// `values` is not empty.
Spread spread_of(std::vector<Int> values, double unit = 1);

struct Edge {
  int from = 0, to = 0;
  Spread seconds;
};

/// A run of submissions in which some window has at least the threshold's number of one account's jobs.
struct Batch {
  std::string account;
  Int first = 0, last = 0, jobs = 0;
};

struct Anomaly {
  /// long_wait, repeated_failures or rare_variant.
  std::string kind;
  /// The job or the case to look at.
  std::string example;
  std::string text;
};

struct Method {
  double noise = 0.2;
  Int batch_jobs = 15, batch_seconds = 900;
};

struct Analysis {
  Method method;
  Strings activities, notes;
  Int cases = 0, events = 0, variants = 0;
  /// Seconds since 1970.
  Int first = 0, last = 0;
  /// By activity: how often it occurs, starts a case, and ends one.
  std::vector<Int> occurrences, starts, ends;
  /// Most frequent first.
  std::vector<Edge> edges;
  Tree tree;
  Net net;
  Replay replay;
  std::vector<Batch> batches;
  std::vector<Anomaly> anomalies;
};

std::vector<Batch> find_batches(const std::vector<LoggedJob>& jobs, const Method& method);
/// `jobs` is empty for a log that came from a file.
Analysis analyse(Log log, const std::vector<LoggedJob>& jobs, const Method& method);

}  // namespace cs::mining
