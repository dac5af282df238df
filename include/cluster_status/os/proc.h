// Linux's /proc and cgroup files.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cs::os {

/// A process's variables, each ended by a zero byte. Empty where we may not look.
std::string process_environment(const std::string& proc_root, int64_t pid);

/// One of those. Empty where it is not set.
std::string_view variable_in(std::string_view environment, std::string_view name);

/// The first word after `key` on the line that starts with it.
std::string_view table_value(std::string_view table, std::string_view key);

}  // namespace cs::os
