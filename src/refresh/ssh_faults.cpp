// What ssh's failures mean, and what the user may have done about them.
#include "cluster_status/text/format.h"
#include "cluster_status/text/unicode.h"
#include "link.h"

namespace cs::refresh {
namespace {

// The first line that holds one of the phrases.
std::string line_with(View said, std::initializer_list<View> phrases) {
  while (!said.empty()) {
    const View line = take_line(said);
    if (any(phrases, [&](View phrase) { return contains(line, phrase); })) return cut(printable(trim(line)), 200);
  }
  return "";
}

Strings ssh_folders() {
  Strings folders{os::home_dir() + "/.ssh"};
  add_unique(folders, os::account_home() + "/.ssh");
  return folders;
}

}  // namespace

std::string ssh_config_stamp() {
  std::string stamp = "stamp";
  for (const auto& folder : ssh_folders()) stamp += os::file_stamp(folder + "/config");
  return stamp;
}

std::string credentials_digest(const Settings& settings, bool with_known_hosts) {
  std::string all =
      fill("{} {} {}", settings.file_digest, settings.attach_only ? 1 : 0, os::file_stamp("/etc/ssh/ssh_config"));
  for (const auto& folder : ssh_folders()) {
    Strings paths = os::glob(folder + "/*/*");
    for (const auto& name : os::list_dir(folder)) paths.push_back(fill("{}/{}", folder, name));
    // Keys may live elsewhere.
    const std::string config = os::read_file(folder + "/config", 1 << 20).value_or("");
    for (View rest = config; !rest.empty();) {
      View line = trim(take_line(rest));
      if (!one_of(lower(take(line, ' ')), {"identityfile", "certificatefile"})) continue;
      const std::string path = replace_all(trim(line), "\"", "");
      paths.push_back(path.starts_with('~') ? os::account_home() + path.substr(1) : path);
    }
    // Signing in to any other host changes known_hosts.
    for (const auto& path : paths) {
      if (const std::string stamp = os::file_stamp(path);
          !stamp.empty() && (with_known_hosts || !contains(base_name(path), "known_hosts")))
        all += path + stamp;
    }
  }
  return digest(all);
}

Failure explain_ssh(const os::Result& result, View said, bool attached, const Settings& settings) {
  using End = os::Result::End;
  const std::string& host = settings.ssh_host;
  if (result.end == End::TooLarge)
    return {"too_large", "The cluster's reply is larger than 256 MB",
            "Check that your shell profile there prints nothing endless."};
  if (result.end == End::NotStarted) return {"ssh", result.cause(), "Install OpenSSH's client, or put it on the PATH."};
  if (const auto line = line_with(said, {"HOST IDENTIFICATION HAS CHANGED", "Host key verification failed"});
      !line.empty()) {
    return {"host_key",
            fill("The host key of {} is {}", host,
                 contains(said, "HAS CHANGED") ? "not the one that ssh knows" : "unknown to ssh"),
            "Check the key with your site, then run: cluster-status login"};
  }
  if (const auto line = line_with(said, {"Permission denied (", "Too many authentication failures",
                                         "Permission denied, please", "Duo ", "Pushed a login", "assword has expired"});
      !line.empty()) {
    if (contains(line, "keyboard-interactive") || !contains(line, "publickey"))
      return {"login_required", "Sign-in needed: " + line, "Run: cluster-status login"};
    return {"auth", "ssh was refused: " + line,
            "Load your key (ssh-add) or install it (ssh-copy-id), then run: cluster-status login"};
  }
  if (const auto line = line_with(said, {"Session open refused"}); !line.empty())
    return {"link", "The shared connection has no session to spare", "Close some of your ssh sessions to this host."};
  if (attached && (result.end == End::TimedOut || result.status == 255))
    return {"link", fill("The connection to {} does not answer", host),
            "Check your network. If it is your own shared connection, end it with: ssh -O exit " + host};
  const auto line = line_with(said, {"Could not resolve", "connect to host", "timed out", "Connection closed",
                                     "Connection reset", "forwarding failed", "not responding", "Broken pipe"});
  if (!line.empty() || result.end == End::TimedOut)
    return {"network", fill("Cannot reach {}: {}", host, line.empty() ? result.cause() : line),
            "Check your network, the VPN and SSH_HOST."};
  return {"ssh", "ssh failed: " + cut(printable(result.cause()), 200),
          fill("See what this says in a terminal: ssh {} true", host)};
}

}  // namespace cs::refresh
