// The way from a cluster to the history. These throw `std::runtime_error` when the history cannot
// be used.

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "cluster_status/config/settings.h"
#include "cluster_status/history/store.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/text/time.h"

namespace cs::refresh {

history::ClusterName history_name(const Settings& settings);

/// Stores what the reading saw, and skips what is there already. Returns how many job events are
/// new.
int64_t record_reading(const Cluster& cluster, const Reading& reading, milliseconds patience);

/// The file, or for the demo a made-up history. Nothing when nothing was ever recorded.
std::optional<history::Store> open_history(const Cluster& cluster);

struct ImportProgress {
  sys_seconds reached;
  int64_t percent = 0;
  int64_t new_events = 0;
  /// Why the import stopped short of now, if it did.
  std::optional<std::string> trouble;
};

/// Stores everyone's jobs since then, from the accounting. `on_progress` is called after each
/// stretch of time.
ImportProgress import_jobs(const Cluster& cluster, const Snapshot& snapshot, sys_seconds since,
                           history::Store& store,
                           const std::function<void(const ImportProgress&)>& on_progress);

}  // namespace cs::refresh
