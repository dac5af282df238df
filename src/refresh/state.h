// What one run leaves for the next about a host: when each section was tried, and how long to hold back.
// Instants are milliseconds on this machine's clock.
#pragma once

#include "cluster_status/model/report.h"
#include "cluster_status/refresh/vpn.h"
#include "cluster_status/slurm/capture.h"

namespace cs::refresh {

struct Attempt {
  /// When the query began, and how long the command took on the login node.
  Int at = 0, took = 0;
  std::string error = {};
  /// For a probe, the partitions that it covered; for reservations, the reserved nodes of that moment.
  std::string covers = {};
};

/// The ssh control sockets that may be alive, valid while ssh's configuration has this stamp.
struct Route {
  std::string own_socket, user_socket, stamp;
};

struct State {
  std::map<slurm::Section, Attempt> attempts;
  Route route;
  Int finished_at = 0, forced_at = 0;

  Failure failure;
  Int failures = 0, retry_at = 0;
  /// Sign-ins refused in a row, the last of them, and the last try that the user forced.
  Failure refusal;
  Int refusals = 0, refused_at = 0, insisted_at = 0;
  /// Digests of the config and the keys that have failed. Only one that is not among these earns an early try, so two
  /// front ends with different files cannot take turns at resetting the count.
  Strings failed_with;

  Vpn vpn;
  Int connects = 0, connected_at = 0;

  void succeed();
  /// Backs off from `interval` seconds up to five minutes; `chance` gives the jitter.
  void fail(const Failure& cause, Int now, Int interval, std::uint64_t chance);
  bool backing_off(Int now) const;
  /// After a refusal: once more ten minutes later, and when forced once in five minutes.
  bool may_dial(Int now, bool forced) const;
  bool may_connect_vpn(Int now) const;

  std::string text() const;
  /// What cannot be read is as if nothing had happened.
  static State from(View text);
};

/// Milliseconds between reads of a section: `seconds`, or 30 times its cost up to five minutes.
Int paced(const Attempt& attempt, Int seconds);

}  // namespace cs::refresh
