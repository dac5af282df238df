#include "cluster_status/os/system.h"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <random>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS does not declare it.

namespace cs::os {
namespace {

std::string account_field(uid_t uid, char* passwd::*field) {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 8192> buffer{};
  getpwuid_r(uid, &entry, buffer.data(), buffer.size(), &found);
  return found == nullptr ? "" : entry.*field;
}

std::optional<std::string> executable_path() {
  std::array<char, 4096> path{};
#ifdef __APPLE__
  std::array<char, 4096> link{};
  auto size = static_cast<uint32_t>(link.size());
  if (_NSGetExecutablePath(link.data(), &size) != 0) return std::nullopt;
  if (realpath(link.data(), path.data()) == nullptr) return std::nullopt;
#else
  if (readlink("/proc/self/exe", path.data(), path.size() - 1) <= 0) return std::nullopt;
#endif
  return path.data();
}

}  // namespace

std::optional<std::string> get_env(std::string_view name) {
  const char* value = std::getenv(std::string(name).c_str());
  if (value == nullptr) return std::nullopt;
  return value;
}

Environment current_environment() {
  Environment variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::string_view value(*entry);
    if (!contains(value, '=')) continue;
    const std::string_view name = take_until(value, '=');
    variables.emplace(name, value);
  }
  return variables;
}

std::string with_homebrew(std::string_view path) {
  // With a colon at each end, every folder stands between two.
  std::string padded =
      fmt::format(":{}:", first_non_empty({path, "/usr/bin:/bin:/usr/sbin:/sbin"}));
  for (const std::string folder : {":/opt/homebrew/bin", ":/usr/local/bin"}) {
    if (contains(padded, folder + ":")) continue;
    padded.insert(std::min(padded.find(":/usr/bin:"), padded.size() - 1), folder);
  }
  return padded.substr(1, padded.size() - 2);
}

std::string home_dir() {
  const std::string home = get_env("HOME").value_or("");
  return home.empty() ? account_home() : home;
}

std::string account_home() { return account_field(getuid(), &passwd::pw_dir); }

std::string user_name(int64_t uid) {
  return account_field(static_cast<uid_t>(uid), &passwd::pw_name);
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string short_host_name() { return std::string(before(host_name(), '.')); }

std::string own_path() {
  const std::string path = executable_path().value_or("cluster-status");
  std::string_view name = path;
  // Linux adds this after an upgrade under a running process.
  consume_suffix(name, " (deleted)");
  return std::string(name);
}

uint64_t random_number() {
  std::random_device device("/dev/urandom");
  const uint64_t high = device();
  return (high << 32) | device();
}

}  // namespace cs::os
