#include "cluster_status/ssh/credentials.h"

#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/os/files.h"
#include "cluster_status/os/system.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs::ssh {
namespace {

std::vector<std::string> ssh_folders() {
  std::vector<std::string> folders{os::home_dir() + "/.ssh"};
  add_unique(folders, os::account_home() + "/.ssh");
  return folders;
}

// Those in the folder, and the keys that its config names elsewhere.
std::vector<std::string> credential_files(const std::string& folder) {
  std::vector<std::string> paths = os::glob(folder + "/*/*");
  for (const std::string& name : os::list_dir(folder)) {
    paths.push_back(fmt::format("{}/{}", folder, name));
  }

  const std::string config = os::read_file(folder + "/config", os::kMebibyte).value_or("");
  for (const std::string_view line : split_lines(config)) {
    std::string_view value = trim(line);
    const std::string keyword = to_lower(take_until(value, ' '));
    if (keyword != "identityfile" && keyword != "certificatefile") continue;
    std::string path = replace_all(trim(value), "\"", "");
    if (path.starts_with('~')) {
      path.replace(0, 1, os::account_home());
    }
    paths.push_back(std::move(path));
  }
  return paths;
}

}  // namespace

std::string ssh_config_stamp() {
  std::string stamp = "stamp";
  for (const std::string& folder : ssh_folders()) {
    stamp += os::file_stamp(folder + "/config");
  }
  return stamp;
}

std::string credentials_digest(const Settings& settings, KnownHosts known_hosts) {
  std::string all = fmt::format("{} {:d} {}", settings.file_digest, settings.attach_only,
                                os::file_stamp("/etc/ssh/ssh_config"));
  for (const std::string& folder : ssh_folders()) {
    for (const std::string& path : credential_files(folder)) {
      if (known_hosts == KnownHosts::Ignore && contains(base_name(path), "known_hosts")) continue;
      const std::string stamp = os::file_stamp(path);
      if (!stamp.empty()) {
        all += path + stamp;
      }
    }
  }
  return digest(all);
}

}  // namespace cs::ssh
