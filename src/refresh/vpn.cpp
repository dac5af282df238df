#include "cluster_status/refresh/vpn.h"

#include "cluster_status/os/process.h"
#include "cluster_status/text/format.h"

namespace cs::refresh {
namespace {

constexpr os::Millis kCheckTimeout = 3000;
constexpr View kTunnelblick = "application id \"net.tunnelblick.tunnelblick\"";

// The name travels as an argument, never as part of the script.
os::Result tell_tunnelblick(const Settings& settings, const Strings& lines, os::Millis timeout,
                            const std::function<void()>& heartbeat = {}) {
  Strings argv{"osascript", "-e", "on run argv", "-e", "set wanted to item 1 of argv"};
  for (const auto& line : lines) argv.insert(argv.end(), {"-e", line});
  argv.insert(argv.end(), {"-e", "end run", settings.tb_config});
  return os::run({argv, timeout, settings.exported, "", 65536, heartbeat});
}

// osascript's wording is translated; its numbers are not.
Vpn explain(const Settings& settings, const os::Result& result) {
  const auto code = [&](View number) { return contains(result.err, fill("({})", number)); };
  if (code("-1743") || code("-1744"))
    return {
        "UNKNOWN",
        "macOS does not let this app control Tunnelblick: allow it in System Settings, Privacy & Security, Automation"};
  if (code("-1719") || code("-1728"))
    return {"NO_CONFIG", fill("Tunnelblick has no configuration named \"{}\": correct TB_CONFIG", settings.tb_config)};
  if (code("-600")) return {"NOT_RUNNING"};
  return {"UNKNOWN", "Cannot ask Tunnelblick: " + result.cause()};
}

}  // namespace

bool vpn_configured(const Settings& settings) {
  return !settings.vpn_check_command.empty() || !settings.tb_config.empty();
}

bool vpn_connectable(const Settings& settings) {
  return !settings.vpn_connect_command.empty() || (!settings.tb_config.empty() && !settings.tb_config.starts_with('-'));
}

Strings user_command(const std::string& text) {
  return os::is_program(text) && contains(text, "/") && contains(text, " ") ? Strings{text}
                                                                            : Strings{"/bin/sh", "-c", text};
}

Vpn check_vpn(const Settings& settings) {
  if (!settings.vpn_check_command.empty()) {
    const os::Result result =
        os::run({user_command(settings.vpn_check_command), kCheckTimeout, settings.exported, "", 1 << 20});
    if (result.end == os::Result::End::Exited && result.status <= 1) return {result.ok() ? "CONNECTED" : "EXITING"};
    return {"UNKNOWN", "VPN_CHECK_COMMAND should exit 0 or 1, but failed: " + result.cause()};
  }
  if (settings.tb_config.empty()) return {};
  if (settings.tb_config.starts_with('-')) return {"UNKNOWN", "TB_CONFIG must not start with a dash"};
  const os::Result result =
      tell_tunnelblick(settings,
                       {fill("if {} is not running then return \"NOT_RUNNING\"", kTunnelblick),
                        fill("tell {} to return state of first configuration whose name is wanted", kTunnelblick)},
                       kCheckTimeout);
  const View state = trim(result.out);
  if (!result.ok() || state.empty() || any(state, [](char c) { return !is_upper(c) && c != '_'; }))
    return explain(settings, result);
  return {std::string(state)};
}

Vpn connect_vpn(const Settings& settings, Vpn vpn, const std::function<void()>& heartbeat) {
  const os::Millis timeout = std::max<Int>(1, settings.connect_timeout) * 1000;
  const os::Millis deadline = os::steady_ms() + timeout;
  if (vpn.connected() || !vpn_connectable(settings)) return vpn;
  if (!settings.vpn_connect_command.empty()) {
    const os::Result result =
        os::run({user_command(settings.vpn_connect_command), timeout, settings.exported, "", 1 << 20, heartbeat});
    if (!vpn_configured(settings) && result.ok()) return {"CONNECTED"};
    vpn = check_vpn(settings);
    if (!result.ok() && !vpn.connected()) return {vpn.state, "VPN_CONNECT_COMMAND failed: " + result.cause()};
  } else if (vpn.idle()) {
    const os::Result result =
        tell_tunnelblick(settings, {fill("tell {} to connect wanted", kTunnelblick)}, timeout, heartbeat);
    if (!result.ok()) return {vpn.state, explain(settings, result).doubt};
    vpn = check_vpn(settings);
  }
  while (vpn.blocks() && os::steady_ms() < deadline && os::sleep_ms(500)) {
    if (heartbeat) heartbeat();
    vpn = check_vpn(settings);
  }
  return vpn;
}

}  // namespace cs::refresh
