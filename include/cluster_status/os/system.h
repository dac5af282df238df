// The environment, and who and where we are.

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace cs::os {

using Environment = std::map<std::string, std::string, std::less<>>;

std::optional<std::string> get_env(std::string_view name);
Environment current_environment();

/// Puts Homebrew's folders ahead of /usr/bin in a PATH that lacks them.
std::string with_homebrew(std::string_view path);

std::string home_dir();
std::string host_name();
/// Without its domain.
std::string short_host_name();
/// The path by which to run this program again. A link stays a link, as a package manager points it
/// at each new version. If nothing is there any more, it is the cluster-status that is installed.
std::string own_path();

uint64_t random_number();

/// For a program that runs for days. glibc would keep the large blocks that it has freed.
void return_freed_memory();

}  // namespace cs::os
