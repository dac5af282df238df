#include "cluster_status/os/system.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <system_error>

#include <fmt/format.h>

#include "cluster_status/os/accounts.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/process.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif
#ifdef __APPLE__
#include <mach-o/dyld.h>
#else
#include <sys/auxv.h>
#endif

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS does not declare it.

namespace cs::os {
namespace {

// As the system was asked to run it, with no link followed.
std::string path_as_started() {
#ifdef __APPLE__
  std::array<char, 4096> path{};
  auto size = static_cast<uint32_t>(path.size());
  return _NSGetExecutablePath(path.data(), &size) == 0 ? path.data() : "";
#else
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes the address as a number.
  const auto* path = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  return path == nullptr ? "" : path;
#endif
}

// Only the folder is resolved, since the file itself may be the link that an upgrade moves.
std::string from_the_root(const std::filesystem::path& path) {
  if (path.is_absolute()) return path;
  std::error_code error;
  const auto folder = std::filesystem::canonical("." / path.parent_path(), error);
  return error ? "" : (folder / path.filename()).string();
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

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string short_host_name() { return std::string(before(host_name(), '.')); }

std::string own_path() {
  static const std::string started = from_the_root(path_as_started());
  if (is_program(started)) return started;
  // The wrapper and the plugin look in the same folders.
  const std::string folders =
      fmt::format("{}/.local/bin:{}", home_dir(), with_homebrew(get_env("PATH").value_or("")));
  const std::string installed = find_program("cluster-status", {{"PATH", folders}});
  return installed.empty() ? started : installed;
}

void return_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, static_cast<int>(kMebibyte));
#endif
}

uint64_t random_number() {
  std::random_device device("/dev/urandom");
  const uint64_t high = device();
  return (high << 32) | device();
}

}  // namespace cs::os
