// The way to the login node: the system's ssh over a shared connection, or this machine's own shell.
#pragma once

#include "cluster_status/os/process.h"
#include "cluster_status/refresh/reading.h"
#include "state.h"

namespace cs::refresh {

class Link {
 public:
  /// Keeps `route` up to date. Its small files go into `folder`.
  Link(const Settings& settings, std::string folder, Route& route);

  /// Whether a connection is there to be shared. Starts no process.
  bool is_open() const { return !live_socket().empty(); }
  /// Runs the query within `timeout`. Where no connection is open and `may_dial` is false, the failure is
  /// `login_required` and nothing goes out.
  Exchange exchange(slurm::Query query, os::Millis timeout, bool may_dial, const std::function<void()>& heartbeat = {});
  /// Whether the last exchange tried to sign in.
  bool dialled() const { return dialled_; }
  /// A command whose standard streams are a connection from the login node to that address.
  os::Command tunnel(const std::string& host, Int port) const;
  int sign_in();

 private:
  std::string live_socket() const;
  /// Asks ssh for its settings, finds the sockets, and returns the options for a new connection.
  Strings resolve();
  Strings proxy_options(View resolved, int depth) const;
  std::string jump_command(Strings hops, int depth) const;
  os::Command ssh(Strings options, const Strings& command) const;
  os::Command attach(Strings options, const Strings& command) const;
  void close_own() const;

  const Settings& settings_;
  std::string folder_;
  Route& route_;
  bool dialled_ = false;
};

/// What a failed ssh, which wrote `said`, means. `attached` is whether it used an open connection.
Failure explain_ssh(const os::Result& result, View said, bool attached, const Settings& settings);
/// Changes when the user does something about a refusal: to the config, ssh's config or the keys.
std::string credentials_digest(const Settings& settings, bool with_known_hosts);
/// Changes with ssh's configuration files.
std::string ssh_config_stamp();

}  // namespace cs::refresh
