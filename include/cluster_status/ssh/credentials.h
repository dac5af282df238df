// Telling whether the user has changed something that bears on signing in.

#pragma once

#include <string>

#include "cluster_status/config/settings.h"

namespace cs::ssh {

/// Changes with ssh's configuration files.
std::string ssh_config_stamp();

/// Signing in to any other host changes known_hosts, so it counts only after a trouble with the
/// host's key.
enum class KnownHosts { Ignore, Include };

/// Changes with our config, ssh's config and the keys.
std::string credentials_digest(const Settings& settings, KnownHosts known_hosts);

}  // namespace cs::ssh
