// The programs that show a notification on the desktop.

#pragma once

#include <string>

#include "cluster_status/os/system.h"

namespace cs::notify {

struct Delivery {
  /// The program that took it. Empty if none did.
  std::string notifier;
  /// The name under which macOS lists that program in its settings. Empty elsewhere.
  std::string macos_app;
  /// Why none took it.
  std::string trouble;
};

/// Through the first that is here and takes it, of SwiftBar, terminal-notifier, osascript and
/// notify-send. None of them tells whether the user allows it to show anything.
Delivery show_on_desktop(const std::string& title, const std::string& body,
                         const os::Environment& environment = {});

}  // namespace cs::notify
