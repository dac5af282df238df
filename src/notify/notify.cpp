#include "cluster_status/notify/notify.h"

#include <string>
#include <string_view>

#include "cluster_status/notify/desktop.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/process.h"
#include "cluster_status/os/system.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/job_text.h"
#include "cluster_status/views/translator.h"

namespace cs::notify {
namespace {

// It carries NOTIFY_COMMAND to the second process, which reads no config.
constexpr const char* kCommandVariable = "CLUSTER_STATUS_DELIVER_TO";

// docs/notifications.md lists the fields.
ordered_json notification_json(const Settings& settings, const views::Translator& tr, Event event) {
  if (!settings.notifies_error_lines()) {
    event.job.error_line.reset();
  }
  const views::Notice notice = views::notice_of(tr, event);
  std::string title = excerpt(notice.title, 100);
  if (!settings.section.empty()) {
    title += " · " + excerpt(settings.id(), 30);
  }

  ordered_json json = {
      {"event", event_name(event.kind)},
      {"cluster", settings.id()},
      {"job_id", event.job.id},
      {"title", title},
      {"body", excerpt(notice.body, 240)},
  };
  if (const std::string line = event.job.error_line.value_or(""); !line.empty()) {
    json["error_line"] = line;
  }
  if (event.kind == Event::Kind::Summary) {
    json["count"] = event.count_of_parts();
  }
  return json;
}

}  // namespace

void send_notifications(const Settings& settings, Language language,
                        const std::vector<Event>& events) {
  const views::Translator tr(language);
  os::Command command{.argv = {os::own_path(), kDeliverCommand}, .env = settings.exported};
  command.env[kCommandVariable] = settings.notify_command;
  for (const Event& event : events) {
    command.input += to_json_line(notification_json(settings, tr, event));
  }
  os::Child(command, os::Child::Mode::Detached).ends_within(500ms);
}

void deliver_notifications() {
  const std::string own_command = os::get_env(kCommandVariable).value_or("");
  for (const std::string& line : split_list(os::read_standard_input().value_or(""), '\n')) {
    if (own_command.empty()) {
      const ordered_json json = parse_outside_json(line);
      show_on_desktop(as_text(member_of(json, "title")), as_text(member_of(json, "body")));
    } else {
      os::run({.argv = os::user_command(own_command),
               .timeout = 10s,
               .input = line + "\n",
               .output_limit = os::kMebibyte});
    }
  }
}

}  // namespace cs::notify
