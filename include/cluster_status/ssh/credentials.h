// Telling whether the user has changed something that bears on signing in.

#pragma once

#include <string>
#include <vector>

#include "cluster_status/config/settings.h"

namespace cs::ssh {

/// Changes with ssh's configuration files.
std::string ssh_config_stamp();

/// Signing in to any other host changes known_hosts, so it counts only after a trouble with the
/// host's key.
enum class KnownHosts { Ignore, Include };

/// A digest for each thing that a sign-in depends on: our config, ssh's config, each key's file and
/// each key in an agent. They go by content, so a file that is only touched has the same one.
std::vector<std::string> list_credentials(const Settings& settings, KnownHosts known_hosts);

}  // namespace cs::ssh
