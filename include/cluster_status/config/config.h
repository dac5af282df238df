// Where settings come from: the environment, else the config file, else the default.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/config/settings.h"
#include "cluster_status/os/system.h"

namespace cs {

struct Config {
  std::string path;
  bool found = false;
  /// The file's, from just before it was read.
  std::string stamp;
  /// At least one.
  std::vector<Settings> clusters;
  std::vector<std::string> warnings;
  /// Why the file could not be used at all.
  std::string refusal;
};

std::string config_path();

/// Never throws, and never runs anything.
Config load_config();
/// The same for a text. `path` is only for the warnings.
Config read_config(std::string_view text, const std::string& path,
                   const os::Environment& environment);

}  // namespace cs
