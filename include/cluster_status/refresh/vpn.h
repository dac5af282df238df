// Tunnelblick through osascript, or any VPN through the user's own commands.
#pragma once

#include <functional>

#include "cluster_status/config/settings.h"

namespace cs::refresh {

struct Vpn {
  /// Tunnelblick's word, or NO_CONFIG, NOT_RUNNING or UNKNOWN. A check command gives CONNECTED, EXITING or UNKNOWN.
  std::string state = "NO_CONFIG";
  /// Why the state is not known, with the fix.
  std::string doubt = {};

  bool connected() const { return state == "CONNECTED"; }
  /// Known to be down, or not yet up. An unknown state is not.
  bool blocks() const { return !one_of(state, {"CONNECTED", "NO_CONFIG", "UNKNOWN"}); }
  bool idle() const { return one_of(state, {"EXITING", "NOT_RUNNING"}); }
};

bool vpn_configured(const Settings& settings);
bool vpn_connectable(const Settings& settings);
Vpn check_vpn(const Settings& settings);
/// Starts it if it is idle, and waits up to CONNECT_TIMEOUT.
Vpn connect_vpn(const Settings& settings, Vpn vpn, const std::function<void()>& heartbeat = {});

/// A command from the config: a program's path, or else a line for sh.
Strings user_command(const std::string& text);

}  // namespace cs::refresh
