#pragma once

#include <string>
#include <vector>

#include "cluster_status/config/settings.h"
#include "options.h"

namespace cs::ssh {

/// ssh passes none of its options on to a jump host, which would then be offered passwords. These
/// options replace the host's proxy with one that never prompts. The proxy writes its messages to
/// `log_path`, because a persisting master would discard them.
std::vector<std::string> batch_proxy_options(const ResolvedOptions& resolved,
                                             const Settings& settings, const std::string& log_path);

}  // namespace cs::ssh
