#include "front_end_checks.h"

#include <algorithm>
#include <string>

#include <fmt/format.h>

#include "cluster_status/config/front_ends.h"
#include "cluster_status/notify/desktop.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/system.h"
#include "cluster_status/text/strings.h"

namespace cs::doctor {
namespace {

Check check_front_end(const std::string& name, const std::string& folder) {
  if (!os::is_dir(folder)) {
    return {.status = Check::Status::Skip, .name = name, .detail = "not installed here"};
  }

  const std::vector<std::string> found = find_front_ends(folder);
  if (found.empty()) {
    return {.status = Check::Status::Note,
            .name = name,
            .detail = "nothing of ours is in " + folder,
            .fix = "Run ./install.sh again."};
  }
  if (found.size() > 1) {
    return {.status = Check::Status::Note,
            .name = name,
            .detail = "more than one: " + join(found, ", "),
            .fix = "Run ./install.sh --replace-front-ends"};
  }
  return {.name = name, .detail = found.front()};
}

Check check_wrapper() {
  const std::string path = os::home_dir() + "/.config/cluster-widget/cluster-status.sh";
  if (os::is_program(path)) return {.name = "wrapper", .detail = path};
  return {.status = Check::Status::Note,
          .name = "wrapper",
          .detail = path + " is missing; the card and the menu run it",
          .fix = "Run ./install.sh"};
}

}  // namespace

std::vector<Check> check_front_ends() {
  return {check_wrapper(), check_front_end("Übersicht", ubersicht_widget_folder()),
          check_front_end("SwiftBar", swiftbar_plugin_folder())};
}

Check check_notifications(const refresh::ChosenClusters& clusters) {
  const std::string name = "notifications";
  const auto notifying = std::ranges::find_if(clusters.list, [](const refresh::Cluster& cluster) {
    return cluster.settings.notify && cluster.settings.notify_command.empty();
  });
  if (notifying == clusters.list.end()) {
    return {.status = Check::Status::Skip,
            .name = name,
            .detail = clusters.first().settings.notify
                          ? "they go to NOTIFY_COMMAND, which gets no test"
                          : "off; with NOTIFY=1, doctor sends a test"};
  }

  const notify::Delivery delivery = notify::show_on_desktop(
      "cluster-status", "This is a test. Your jobs will be announced like this.",
      notifying->settings.exported);
  if (delivery.notifier.empty()) {
    return {.status = Check::Status::Note,
            .name = name,
            .detail = "the test could not be sent: " + delivery.trouble,
            .fix = "Without a desktop, set NOTIFY_COMMAND to a program that tells you."};
  }
  Check check{.name = name, .detail = "sent a test through " + delivery.notifier};
  if (!delivery.macos_app.empty()) {
    check.fix = fmt::format(
        "If you saw none, switch on Allow Notifications in System Settings, Notifications, {}.",
        delivery.macos_app);
  }
  return check;
}

}  // namespace cs::doctor
