#include "cluster_status/ssh/credentials.h"

#include <string_view>

#include <fmt/format.h>

#include "cluster_status/os/accounts.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/process.h"
#include "cluster_status/os/system.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"

namespace cs::ssh {
namespace {

std::vector<std::string> ssh_folders() {
  std::vector<std::string> folders{os::home_dir() + "/.ssh"};
  add_unique(folders, os::account_home() + "/.ssh");
  return folders;
}

/// Reads ssh's config for the files and agents that it names, under whatever host. `ssh -G` would
/// be more exact, but it runs the commands of each Match, which may themselves try to sign in.
struct CredentialSources {
  // Includes may make a circle.
  static constexpr size_t kMostFiles = 200;

  KnownHosts known_hosts;
  std::vector<std::string> files;
  std::vector<std::string> agent_sockets;

  void add_folder(const std::string& folder) {
    for (const std::string& path : os::glob(folder + "/id_*")) {
      add_unique(files, path);
    }
    if (known_hosts == KnownHosts::Include) {
      add_unique(files, folder + "/known_hosts");
    }
    add_config(folder + "/config", folder);
  }

  void add_config(const std::string& path, const std::string& folder) {
    if (contains(files, path) || files.size() >= kMostFiles || !os::is_regular_file(path)) return;
    files.push_back(path);
    const std::string text = os::read_file(path, os::kMebibyte).value_or("");
    for (std::string_view line : split_lines(text)) {
      line = trim(line);
      const std::string keyword = to_lower(take_while(line, is_alpha));
      take_while(line, [](char c) { return is_space(c) || c == '='; });
      std::string value = replace_all(replace_all(line, "\"", ""), "%d", "~");
      if (value.starts_with('~')) {
        value.replace(0, 1, os::account_home());
      }
      add_option(keyword, value, folder);
    }
  }

  void add_option(std::string_view keyword, const std::string& value, const std::string& folder) {
    if (keyword == "include") {
      for (const std::string& path :
           os::glob(value.starts_with('/') ? value : fmt::format("{}/{}", folder, value))) {
        add_config(path, folder);
      }
    } else if (keyword == "identityfile" || keyword == "certificatefile") {
      add_unique(files, value);
      add_unique(files, value + "-cert.pub");
    } else if (keyword == "userknownhostsfile" && known_hosts == KnownHosts::Include) {
      add_unique(files, value);
    } else if (keyword == "identityagent" && value.starts_with('/')) {
      add_unique(agent_sockets, value);
    }
  }
};

void add_agent_keys(const os::Environment& environment, std::vector<std::string>& digests) {
  const os::ProcessResult keys =
      os::run({.argv = {"ssh-add", "-L"}, .timeout = 1s, .env = environment});
  if (!keys.ok()) return;
  for (const std::string_view key : split_lines(keys.out)) {
    add_unique(digests, digest(key));
  }
}

}  // namespace

std::string ssh_config_stamp() {
  std::string stamp = "stamp";
  for (const std::string& folder : ssh_folders()) {
    stamp += os::file_stamp(folder + "/config");
  }
  return stamp;
}

std::vector<std::string> list_credentials(const Settings& settings, KnownHosts known_hosts) {
  CredentialSources sources{.known_hosts = known_hosts};
  sources.add_config("/etc/ssh/ssh_config", "/etc/ssh");
  for (const std::string& folder : ssh_folders()) {
    sources.add_folder(folder);
  }

  std::vector<std::string> digests{settings.file_digest};
  for (const std::string& path : sources.files) {
    if (!os::is_regular_file(path)) continue;
    // ssh passes over a key that others may read, so its mode counts too.
    const std::string text = os::read_file(path, 16 * os::kMebibyte).value_or("");
    add_unique(digests, digest(fmt::format("{} {}", os::permissions_of(path).value_or(0), text)));
  }

  add_agent_keys(settings.exported, digests);
  for (const std::string& socket : sources.agent_sockets) {
    os::Environment environment = settings.exported;
    environment["SSH_AUTH_SOCK"] = socket;
    add_agent_keys(environment, digests);
  }
  return digests;
}

}  // namespace cs::ssh
