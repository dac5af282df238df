// What the user is to be told after a refresh.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster_status/model/changes.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/text/time.h"

namespace cs::refresh {

/// Brings `memory` up to a snapshot whose jobs were just read. `accounting_read` is whether this
/// refresh also read how jobs ended, and `errors_follow` whether error lines can be read after it.
std::vector<Event> watch_jobs(const Cluster& cluster, JobMemory& memory, const Snapshot& snapshot,
                              seconds interval, bool accounting_read, bool errors_follow);

/// The event of NOTIFY_FIT, if its request has just come to fit.
std::optional<Event> watch_fit(const Cluster& cluster, WatchedFit& watched,
                               const Snapshot& snapshot, seconds interval);

/// Why NOTIFY_FIT cannot be read, if it cannot.
std::optional<std::string> trouble_with_watched_fit(const Cluster& cluster);

}  // namespace cs::refresh
