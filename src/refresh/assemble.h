// From a capture to a report, wherever the capture came from.
#pragma once

#include "cluster_status/refresh/reading.h"
#include "cluster_status/refresh/vpn.h"

namespace cs::refresh {

/// With the measured use that the settings ask for.
Snapshot measured_snapshot(const slurm::Capture& capture, View user);
/// Sets all but the failure, the VPN and the staleness.
void fill_report(Reading& reading, const Settings& settings, Snapshot snapshot);
Failure vpn_failure(const Vpn& vpn, const Settings& settings);
/// The agents' values for these nodes, condensed. Over `socket` where that is not -1. Throws.
std::string fetch_agents(const Settings& settings, const Snapshot& snapshot, int socket);

/// MOCK_DIR, or the demo.
Reading read_mock(const Settings& settings, const Ask& ask);
/// The files of mock/, built in.
std::vector<std::pair<View, View>> demo_files();

}  // namespace cs::refresh
