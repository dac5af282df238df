// Notifications go out through a second process, so that a notifier that hangs holds up no
// document.

#pragma once

#include <vector>

#include "cluster_status/config/settings.h"
#include "cluster_status/model/changes.h"
#include "cluster_status/text/language.h"

namespace cs::notify {

/// The hidden command that this second process is.
inline constexpr const char* kDeliverCommand = "_deliver";

/// Starts that process, and waits for it only for a moment.
void send_notifications(const Settings& settings, Language language,
                        const std::vector<Event>& events);

/// What that process does: it delivers each line of its standard input.
void deliver_notifications();

}  // namespace cs::notify
