#include "cluster_status/refresh/tunnelblick.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/os/clock.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/lock.h"
#include "cluster_status/os/system.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs::refresh {
namespace {

constexpr std::string_view kBundleId = "net.tunnelblick.tunnelblick";
// AppleScript itself gives up on an app after this long.
constexpr milliseconds kTimeToConsent = 2min;
constexpr milliseconds kTimeForOwnTurn = 2500ms;
constexpr size_t kLongestAnswer = 65536;

// These carry the errand to the second process, which reads no config.
constexpr const char* kVerbVariable = "CLUSTER_STATUS_TUNNELBLICK_VERB";
constexpr const char* kNameVariable = "CLUSTER_STATUS_TUNNELBLICK_NAME";
constexpr const char* kFolderVariable = "CLUSTER_STATUS_TUNNELBLICK_LOCKS";
constexpr const char* kAskVerb = "ask";
constexpr const char* kConnectVerb = "connect";

// AppleScript's number for an app that does not answer.
constexpr std::string_view kTimedOut = "(-1712)";
constexpr const char* kDenied =
    "macOS does not let an app of yours ask Tunnelblick: allow it in System Settings, Privacy & "
    "Security, Automation. Übersicht 1.6.82 may not be offered there; its card can use "
    "VPN_CHECK_COMMAND instead";

// The configuration's name travels as an argument, and never as a part of the script.
std::vector<std::string> applescript_arguments(std::string_view verb, const std::string& name) {
  const std::string app = fmt::format("application id \"{}\"", kBundleId);
  std::vector<std::string> lines{"on run argv", "set wanted to item 1 of argv"};
  if (verb == kConnectVerb) {
    lines.push_back(fmt::format("tell {} to connect wanted", app));
  } else {
    // Telling it anything would start it, so the first line only looks.
    lines.push_back(fmt::format("if {} is not running then return \"NOT_RUNNING\"", app));
    lines.push_back(
        fmt::format("tell {} to return state of first configuration whose name is wanted", app));
  }
  lines.emplace_back("end run");

  std::vector<std::string> argv{"osascript"};
  for (const std::string& line : lines) {
    append(argv, {"-e", line});
  }
  argv.push_back(name);
  return argv;
}

// Where no lock can be made, the errand goes ahead without.
bool wait_for_turn(os::DirLock& lock) {
  const os::steady_time deadline = os::steady_now() + kTimeForOwnTurn;
  while (lock.try_take() == os::DirLock::Outcome::HeldByAnother) {
    if (os::steady_now() >= deadline || !os::sleep_for(50ms)) return false;
  }
  return true;
}

os::ProcessResult send_errand(const Settings& settings, const char* verb, milliseconds timeout,
                              const os::Heartbeat& heartbeat = {}) {
  os::Command command{.argv = {os::own_path(), kTunnelblickCommand},
                      .timeout = timeout,
                      .outlives_timeout = true,
                      .env = settings.exported,
                      .heartbeat = heartbeat};
  command.env[kVerbVariable] = verb;
  command.env[kNameVariable] = settings.tb_config;
  command.env[kFolderVariable] = settings.cache_dir;
  return os::run(command);
}

// osascript's wording is translated, but its numbers and the app's id are not.
VpnState explain_applescript_error(const Settings& settings, const os::ProcessResult& result) {
  using Status = VpnState::Status;
  const std::string& said = result.err;
  if (contains_any(said, {"(-1743)", "(-1744)"})) return VpnState(Status::Unknown, kDenied);
  if (contains(said, "(-600)")) return VpnState(Status::NotRunning);
  if (result.timed_out() || contains(said, kTimedOut)) {
    return VpnState(Status::Unknown,
                    "Tunnelblick does not answer. If macOS asks whether an app may control it, "
                    "allow that");
  }

  // -1728 says that something is missing, which is the app itself where its id is quoted.
  const bool lacks_something = contains(said, "(-1728)");
  if (contains(said, "(-10814)") || (lacks_something && contains(said, kBundleId))) {
    return VpnState(Status::NotConfigured,
                    "Tunnelblick is not installed: install it, or remove TB_CONFIG");
  }
  if (lacks_something || contains(said, "(-1719)")) {
    return VpnState(
        Status::NotConfigured,
        fmt::format("Tunnelblick {}has no configuration named \"{}\": correct TB_CONFIG",
                    lacks_something ? "is not installed, or " : "", settings.tb_config));
  }
  return VpnState(Status::Unknown, "Cannot ask Tunnelblick: " + result.cause());
}

}  // namespace

VpnState ask_tunnelblick(const Settings& settings, milliseconds timeout) {
  if (settings.tb_config.starts_with('-')) {
    return VpnState(VpnState::Status::Unknown, "TB_CONFIG must not start with a dash");
  }
  const os::ProcessResult result = send_errand(settings, kAskVerb, timeout);
  const std::string_view word = trim(result.out);
  const bool is_a_state =
      !word.empty() && std::ranges::all_of(word, [](char c) { return is_upper(c) || c == '_'; });
  if (!result.ok() || !is_a_state) return explain_applescript_error(settings, result);
  return VpnState::from_word(word);
}

std::optional<std::string> connect_tunnelblick(const Settings& settings, milliseconds timeout,
                                               const os::Heartbeat& heartbeat) {
  const os::ProcessResult result = send_errand(settings, kConnectVerb, timeout, heartbeat);
  if (result.ok()) return std::nullopt;
  return explain_applescript_error(settings, result).doubt();
}

bool was_denied_by_macos(const VpnState& state) { return state.doubt() == kDenied; }

bool relay_to_tunnelblick() {
  // Whoever asked may be gone by the time that the answer is printed.
  os::catch_signals();
  const std::string verb = os::get_env(kVerbVariable).value_or("");
  const std::string folder = os::get_env(kFolderVariable).value_or("");
  if (verb.empty() || folder.empty()) return false;

  // One at a time, or a prompt that nobody answers would gather an osascript for each refresh.
  os::make_dirs(folder);
  os::DirLock lock(fmt::format("{}/tunnelblick-{}.lock", folder, verb));
  if (!wait_for_turn(lock)) {
    os::print_error(kTimedOut);
    return false;
  }

  const os::ProcessResult result =
      os::run({.argv = applescript_arguments(verb, os::get_env(kNameVariable).value_or("")),
               .timeout = kTimeToConsent,
               .output_limit = kLongestAnswer,
               .heartbeat = [&lock] { lock.touch(); }});
  os::print(result.out);
  os::print_error(result.err);
  return result.ok();
}

}  // namespace cs::refresh
