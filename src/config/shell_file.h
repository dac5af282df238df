// Reads assignments out of shell text. Nothing is ever executed.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/os/system.h"

namespace cs {

struct Assignment {
  std::string name;
  std::string value;
  int64_t line = 0;
  bool exported = false;
  /// A later line uses it as $NAME.
  bool used = false;
};

struct ShellFile {
  struct Section {
    std::string name;
    std::vector<Assignment> assignments;
    /// Its lines that could not be read.
    std::string skipped_text;
  };

  struct SkippedLine {
    int64_t line = 0;
    std::string cause;
  };

  /// The first is the top level, and has no name.
  std::vector<Section> sections = std::vector<Section>(1);
  std::vector<SkippedLine> skipped_lines;
};

ShellFile read_shell_file(std::string_view bytes, const os::Environment& environment);

}  // namespace cs
