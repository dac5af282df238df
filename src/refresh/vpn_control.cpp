#include "cluster_status/refresh/vpn_control.h"

#include <algorithm>
#include <string>

#include <fmt/format.h>

#include "cluster_status/os/clock.h"
#include "cluster_status/os/files.h"
#include "cluster_status/refresh/tunnelblick.h"
#include "cluster_status/text/time.h"

namespace cs::refresh {
namespace {

using VpnStatus = VpnState::Status;

constexpr milliseconds kVpnCheckTimeout = 3s;

os::ProcessResult run_vpn_command(const Settings& settings, const std::string& command,
                                  milliseconds timeout, const os::Heartbeat& heartbeat = {}) {
  return os::run({.argv = os::user_command(command),
                  .timeout = timeout,
                  .env = settings.exported,
                  .output_limit = os::kMebibyte,
                  .heartbeat = heartbeat});
}

VpnState ask_check_command(const Settings& settings) {
  const os::ProcessResult result =
      run_vpn_command(settings, settings.vpn_check_command, kVpnCheckTimeout);
  if (result.ok()) return VpnState(VpnStatus::Connected);
  if (result.exited() && result.status == 1) return VpnState(VpnStatus::Disconnected);
  return VpnState(VpnStatus::Unknown,
                  "VPN_CHECK_COMMAND should exit 0 or 1, but failed: " + result.cause());
}

}  // namespace

bool is_vpn_configured(const Settings& settings) {
  return !settings.vpn_check_command.empty() || !settings.tb_config.empty();
}

bool is_vpn_connectable(const Settings& settings) {
  const bool has_tunnelblick = !settings.tb_config.empty() && !settings.tb_config.starts_with('-');
  return has_tunnelblick || !settings.vpn_connect_command.empty();
}

VpnState read_vpn_state(const Settings& settings) {
  if (!settings.vpn_check_command.empty()) return ask_check_command(settings);
  if (!settings.tb_config.empty()) return ask_tunnelblick(settings, kVpnCheckTimeout);
  return {};
}

VpnState bring_vpn_up(const Settings& settings, VpnState state, const os::Heartbeat& heartbeat) {
  if (state.is_connected() || !is_vpn_connectable(settings)) return state;
  const seconds timeout = std::max(1s, settings.connect_timeout);
  const os::steady_time deadline = os::steady_now() + timeout;

  if (!settings.vpn_connect_command.empty()) {
    const os::ProcessResult result =
        run_vpn_command(settings, settings.vpn_connect_command, timeout, heartbeat);
    // With no way to check, the command's own word has to do.
    if (result.ok() && !is_vpn_configured(settings)) return VpnState(VpnStatus::Connected);
    state = read_vpn_state(settings);
    if (!result.ok() && !state.is_connected()) {
      return VpnState::from_word(state.word(), "VPN_CONNECT_COMMAND failed: " + result.cause());
    }
  } else if (state.is_idle() || state.status() == VpnStatus::Unknown) {
    // Tunnelblick ignores this where the VPN is up already.
    if (const auto obstacle = connect_tunnelblick(settings, timeout, heartbeat)) {
      return VpnState::from_word(state.word(), *obstacle);
    }
    state = read_vpn_state(settings);
  }

  while (state.blocks() && os::steady_now() < deadline && os::sleep_for(500ms)) {
    if (heartbeat) {
      heartbeat();
    }
    state = read_vpn_state(settings);
  }
  return state;
}

Failure vpn_failure(const VpnState& state, const Settings& settings) {
  Failure failure{.kind = Failure::Kind::Vpn, .message = "The VPN is not connected"};
  if (state.status() == VpnStatus::NotRunning) {
    failure.message += ": Tunnelblick is not running";
  } else if (!state.is_idle()) {
    failure.message += fmt::format(" yet ({})", state.word());
  }

  if (!state.doubt().empty()) {
    failure.remedy = state.doubt();
    failure.remedy_is_specific = true;
  } else if (state.status() == VpnStatus::WaitingForPassword) {
    failure.remedy = "Tunnelblick is waiting for your password.";
  } else if (is_vpn_connectable(settings)) {
    failure.remedy = "Choose Connect VPN, or run: cluster-status --connect";
  } else {
    failure.remedy = "Connect the VPN.";
  }
  return failure;
}

}  // namespace cs::refresh
