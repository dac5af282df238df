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
/// The home in the user database, which is the one that ssh reads.
std::string account_home();
/// Empty for a user that this machine does not know.
std::string user_name(int64_t uid);
std::string host_name();
/// Without its domain.
std::string short_host_name();
/// The path of this program.
std::string own_path();

uint64_t random_number();

}  // namespace cs::os
