// Reads assignments out of shell text. Nothing is ever executed.
#pragma once

#include "cluster_status/os/system.h"
#include "cluster_status/text/strings.h"

namespace cs {

struct Assignment {
  std::string name, value;
  Int line = 0;
  bool exported = false;
  /// A later line uses it as $NAME.
  bool used = false;
};

struct ShellFile {
  struct Section {
    std::string name;
    std::vector<Assignment> assignments = {};
  };
  /// The first is the top level, and has no name.
  std::vector<Section> sections{1};
  /// Line and cause, for each line that was skipped. A cause never quotes the line, which may hold a password.
  std::vector<std::pair<Int, std::string>> problems;
};

ShellFile read_shell_file(View bytes, const os::Environment& environment);

}  // namespace cs
