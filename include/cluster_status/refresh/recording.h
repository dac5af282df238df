// The way from a cluster to the history. These throw `std::runtime_error` when the history cannot
// be used.

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "cluster_status/config/config.h"
#include "cluster_status/config/settings.h"
#include "cluster_status/history/store.h"
#include "cluster_status/model/report.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/ssh/link.h"
#include "cluster_status/text/time.h"

namespace cs::refresh {

history::ClusterName history_name(const Settings& settings);

/// The file, or for the demo a made-up history. Nothing when nothing was ever recorded.
std::optional<history::Store> open_history(const Cluster& cluster);

/// `record` calls this at every pass, so that the pages can tell that it runs.
void announce_recorder(const Settings& settings);
/// It sees only a recorder that shares this user's cache.
bool is_recorder_running(const Settings& settings);

struct ImportProgress {
  sys_seconds reached;
  int64_t percent = 0;
  int64_t new_events = 0;
  /// Why the import stopped short of now, if it did.
  std::optional<std::string> trouble;
};

/// It is called after each stretch of time.
using ProgressListener = std::function<void(const ImportProgress&)>;

/// Writes one cluster's history.
class Recorder {
 public:
  using Asker = std::function<ssh::Exchange(const scheduler::Query&)>;

  /// Opens HISTORY_DB, where it waits up to `patience` for other writers.
  Recorder(const Config& config, const Cluster& cluster, milliseconds patience);
  Recorder(const Config& config, const Cluster& cluster, history::Store store, Asker ask);

  /// Stores what the reading saw, and skips what is there already. Returns how many job events are
  /// new.
  int64_t record(const Reading& reading);
  /// Stores everyone's jobs since then, from the accounting.
  ImportProgress import_since(sys_seconds since, const Report& report,
                              const ProgressListener& on_progress);
  /// Imports what lies between the end of the recorded log and the start of the reading's, if
  /// anything does. Call it before `record`.
  ImportProgress catch_up(const Reading& reading, const ProgressListener& on_progress);

 private:
  void tidy(const Report& report);

  const Config& config_;
  const Cluster& cluster_;
  history::ClusterName name_;
  history::Store store_;
  Asker ask_;
};

}  // namespace cs::refresh
