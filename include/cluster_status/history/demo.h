#pragma once

#include "cluster_status/history/store.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/time.h"

namespace cs::history {

/// Two weeks of made-up history that lead up to the demo's snapshot. It goes through the real
/// store, so that every view is drawn as from real data.
Store demo_store(const ClusterName& cluster, const Snapshot& snapshot, sys_seconds now);

}  // namespace cs::history
