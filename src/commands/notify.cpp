// Notifications go out through a second process, so that a hung notifier holds up no document.
#include "cluster_status/os/process.h"
#include "cluster_status/refresh/vpn.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/words.h"
#include "clusters.h"
#include "commands.h"

namespace cs::commands {
namespace {

constexpr os::Millis kNotifierTimeout = 10'000;
constexpr const char* kCommandVariable = "CLUSTER_STATUS_DELIVER_TO";

os::Command desktop_command(JsonView notice) {
  const std::string title = notice["title"].text();
  const std::string body = notice["body"].text();
  // The texts are arguments, never part of the script. A title starts with our own words, so ends osascript's options.
  if (!os::find_program("osascript").empty())
    return {{"osascript", "-e", "on run argv", "-e",
             "display notification (item 2 of argv) with title (item 1 of argv)", "-e", "end run",
             title.starts_with('-') ? " " + title : title, body}};
  // Notification daemons read markup in the body, and notify-send reads backslash escapes.
  return {{"notify-send", "--app-name=cluster-status", "--", title,
           replace_all(replace_all(replace_all(body, "&", "&amp;"), "<", "&lt;"), "\\", "\\\\")}};
}

}  // namespace

void notify(const Settings& settings, const std::vector<Event>& events) {
  if (events.empty()) return;
  const views::Words words(refresh::language(settings));
  os::Command command{{os::own_path(), "_deliver"}, 0, settings.exported};
  command.env[kCommandVariable] = settings.notify_command;
  for (const auto& event : events) {
    const auto [title, body] = words.notice(event);
    const std::string cluster =
        settings.cluster_name.empty() || !settings.section.empty() ? settings.id() : settings.cluster_name;
    Json notice = Json::object(
        {{"event", event.kind},
         {"cluster", cluster},
         {"job_id", event.job.id},
         {"title", cut(printable(title), 100) + (settings.section.empty() ? "" : " · " + cut(printable(cluster), 30))},
         {"body", cut(printable(body), 240)}});
    if (event.kind == "summary") notice.set("count", event.parts.size());
    command.input += notice.dump() + "\n";
  }
  os::Child(command, os::Child::Link::Detached).ended(500);
}

int deliver(const Strings& /*arguments*/) {
  const std::string own = os::env(kCommandVariable).value_or("");
  for (const auto& line : split_list(os::read_input(), '\n')) {
    os::Command command = own.empty() ? desktop_command(Json::parse(line).view())
                                      : os::Command{refresh::user_command(own), 0, {}, line + "\n"};
    command.timeout = kNotifierTimeout;
    command.output_limit = 1 << 20;
    os::run(command);
  }
  return 0;
}

}  // namespace cs::commands
