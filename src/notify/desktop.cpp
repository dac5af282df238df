#include "cluster_status/notify/desktop.h"

#include <array>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/config/front_ends.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/process.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs::notify {
namespace {

// The file name of a plugin of ours, up to its first dot. SwiftBar shows nothing without one.
std::string running_swiftbar_plugin() {
  std::string path = os::get_env("SWIFTBAR_PLUGIN_PATH").value_or("");
  // The card may be the one to notice a change. It must not start a SwiftBar that the user has
  // quit.
  if (path.empty() && os::run({.argv = {"pgrep", "-x", "SwiftBar"}}).ok()) {
    const std::vector<std::string> plugins = find_front_ends(swiftbar_plugin_folder());
    path = plugins.empty() ? "" : plugins.front();
  }
  return std::string(before(after_last(path, '/'), '.'));
}

// SwiftBar reads the decoded address again as a menu line's parameters, where a quote could end
// the text and bash= would run on a click. It also shows + as a space. Look-alikes stand in.
std::string swiftbar_value(std::string_view text) {
  constexpr auto kLookAlikes = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"\"", "”"}, {"'", "’"}, {"\\", "＼"}, {"=", "＝"}, {"|", "¦"}, {"+", "＋"}});
  std::string value = printable(text);
  for (const auto& [character, look_alike] : kLookAlikes) {
    value = replace_all(value, character, look_alike);
  }
  return url_encode(value);
}

std::vector<std::string> swiftbar_arguments(const std::string& title, const std::string& body) {
  const std::string plugin = running_swiftbar_plugin();
  if (plugin.empty()) return {};
  return {"-g", fmt::format("swiftbar://notify?plugin={}&title={}&body={}", url_encode(plugin),
                            swiftbar_value(title), swiftbar_value(body))};
}

// It would take a text that begins with a dash, a bracket or a quote for something else. It drops
// one leading backslash.
std::vector<std::string> terminal_notifier_arguments(const std::string& title,
                                                     const std::string& body) {
  return {"-title", "\\" + title, "-message", "\\" + body};
}

// The texts are arguments, and never a part of the script.
std::vector<std::string> osascript_arguments(const std::string& title, const std::string& body) {
  // osascript would take it for an option.
  const std::string safe_title = title.starts_with('-') ? " " + title : title;
  return {"-e",       "on run argv",
          "-e",       "display notification (item 2 of argv) with title (item 1 of argv)",
          "-e",       "end run",
          safe_title, body};
}

// Notification daemons read markup in the body, and notify-send reads backslash escapes.
std::vector<std::string> notify_send_arguments(const std::string& title, const std::string& body) {
  std::string escaped = replace_all(body, "&", "&amp;");
  escaped = replace_all(escaped, "<", "&lt;");
  escaped = replace_all(escaped, "\\", "\\\\");
  return {"--app-name=cluster-status", "--", title, escaped};
}

struct Notifier {
  const char* name;
  const char* program;
  const char* macos_app;
  /// None where it cannot be used now.
  std::vector<std::string> (*arguments)(const std::string& title, const std::string& body);
};

// The first two ask for the user's permission by themselves. osascript does not, and shows nothing.
constexpr auto kNotifiers = std::to_array<Notifier>({
    {"SwiftBar", "open", "SwiftBar", swiftbar_arguments},
    {"terminal-notifier", "terminal-notifier", "terminal-notifier", terminal_notifier_arguments},
    {"osascript", "osascript", "Script Editor", osascript_arguments},
    {"notify-send", "notify-send", "", notify_send_arguments},
});

}  // namespace

Delivery show_on_desktop(const std::string& title, const std::string& body,
                         const os::Environment& environment) {
  std::string trouble = "neither terminal-notifier, osascript nor notify-send is installed";
  for (const Notifier& notifier : kNotifiers) {
    if (os::find_program(notifier.program, environment).empty()) continue;
    std::vector<std::string> argv = notifier.arguments(title, body);
    if (argv.empty()) continue;
    argv.insert(argv.begin(), notifier.program);

    const os::ProcessResult result =
        os::run({.argv = argv, .timeout = 10s, .env = environment, .output_limit = os::kMebibyte});
    if (result.ok()) return {.notifier = notifier.name, .macos_app = notifier.macos_app};
    trouble = fmt::format("{} failed: {}", notifier.name, result.cause());
    // One that hangs may have shown it all the same.
    if (!result.exited()) break;
  }
  return {.trouble = trouble};
}

}  // namespace cs::notify
