// From a capture to a report, wherever the capture came from.

#pragma once

#include <string_view>

#include "cluster_status/config/settings.h"
#include "cluster_status/model/report.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/text/time.h"

namespace cs::refresh {

/// The scheduler's snapshot, with the measured use that the capture has.
Snapshot read_measured_snapshot(const Cluster& cluster, const scheduler::Capture& capture,
                                const ReadOptions& options, std::string_view user = "");

/// Sets all but the failure and the VPN's state.
Report make_report(const Cluster& cluster, const scheduler::Capture& capture, Snapshot snapshot,
                   sys_seconds now);

/// By the display settings. It points into the snapshot.
Summary summarize_for(const Settings& settings, const Snapshot& snapshot);

}  // namespace cs::refresh
