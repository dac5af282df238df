// How the front ends learn that `serve` runs: it keeps a file in the cache fresh, with its address
// in it.

#pragma once

#include <string>

#include "cluster_status/config/settings.h"
#include "cluster_status/text/time.h"

namespace cs::refresh {

/// The server announces itself at least this often.
inline constexpr seconds kAnnounceInterval = 5s;

void announce_dashboard(const Settings& settings, const std::string& url);
void withdraw_dashboard(const Settings& settings);

/// Empty when no server runs.
std::string find_dashboard(const Settings& settings);

}  // namespace cs::refresh
