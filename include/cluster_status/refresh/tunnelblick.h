// Tunnelblick, through osascript.
//
// The first time that an app asks, macOS holds osascript until the user has answered a prompt,
// which is lost if osascript is killed. So a second process runs it, and goes on waiting when we
// cannot.

#pragma once

#include <optional>
#include <string>

#include "cluster_status/config/settings.h"
#include "cluster_status/model/vpn.h"
#include "cluster_status/os/process.h"
#include "cluster_status/text/time.h"

namespace cs::refresh {

/// The hidden command that this second process is.
inline constexpr const char* kTunnelblickCommand = "_tunnelblick";

VpnState ask_tunnelblick(const Settings& settings, milliseconds timeout);

/// What kept Tunnelblick from taking the order, if anything.
std::optional<std::string> connect_tunnelblick(const Settings& settings, milliseconds timeout,
                                               const os::Heartbeat& heartbeat);

/// Whether macOS forbids the app that runs us to control Tunnelblick.
bool was_denied_by_macos(const VpnState& state);

/// What the second process does. It prints what osascript prints, and tells whether that succeeded.
bool relay_to_tunnelblick();

}  // namespace cs::refresh
