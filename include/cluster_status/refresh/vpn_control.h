// Tunnelblick through osascript, or any VPN through the user's own commands.

#pragma once

#include "cluster_status/config/settings.h"
#include "cluster_status/model/failure.h"
#include "cluster_status/model/vpn.h"
#include "cluster_status/os/process.h"

namespace cs::refresh {

/// Whether its state can be asked for.
bool is_vpn_configured(const Settings& settings);
bool is_vpn_connectable(const Settings& settings);

VpnState read_vpn_state(const Settings& settings);

/// Starts it if it is idle or its state is unknown, and waits up to CONNECT_TIMEOUT.
VpnState bring_vpn_up(const Settings& settings, VpnState state,
                      const os::Heartbeat& heartbeat = {});

/// For a state that blocks.
Failure vpn_failure(const VpnState& state, const Settings& settings);

}  // namespace cs::refresh
