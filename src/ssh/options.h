// Writing ssh's options, and reading back those that its config gives a host.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/os/system.h"

namespace cs::ssh {

/// Adds each after an -o.
void add_ssh_options(std::vector<std::string>& words, const std::vector<std::string>& options);

/// ssh expands %h and its kin in paths and commands. This keeps it from doing so in `text`.
std::string without_tokens(std::string_view text);

/// What `ssh -G` prints.
class ResolvedOptions {
 public:
  /// `target` is ssh's arguments that name the host.
  ResolvedOptions(const std::vector<std::string>& target, const os::Environment& environment);

  /// `key` is in lower case. Empty where it is not set, or is "none".
  std::string operator[](std::string_view key) const;

 private:
  std::string text_;
};

}  // namespace cs::ssh
