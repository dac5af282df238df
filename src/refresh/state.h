// What one run leaves for the next about a host: when each section was tried, how long the site
// takes, and how long to hold back. Moments are on this machine's clock.

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "cluster_status/model/failure.h"
#include "cluster_status/model/vpn.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/ssh/link.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/time.h"
#include "sign_ins.h"

namespace cs::refresh {

/// No back-off waits longer, nor does the pacing of a command that ends within half of this.
inline constexpr milliseconds kLongestWait = 5min;

struct Attempt {
  /// When the query began.
  sys_milliseconds at;
  /// As in `scheduler::Answer`.
  milliseconds took = 0ms;
  milliseconds lasted = 0ms;
  /// Empty when it worked.
  std::string error;
  /// For the probe of the nodes, the partitions that it covered. For any other section, what the
  /// script left in `Reply::notes`.
  std::string note;
  /// It is to be read in the background as soon as may be: a refresh had too little time for it, or
  /// the user asked.
  bool is_owed = false;
  /// The site's snapshot answered it.
  bool is_published = false;
  /// That of the cached text, if it is the snapshot's.
  std::string version;
};

/// The wait until our script runs on the login node.
struct Startup {
  milliseconds took = 0ms;
  /// That was over an open connection, so all of it is the user's shell.
  bool is_shell_alone = false;
  /// The last wait came to no end, so how long it takes is not known.
  bool ran_out = false;
};

/// The pause after a failure.
struct Backoff {
  int64_t failures = 0;
  sys_milliseconds retry_at;
  /// The date less the time awake, at the last failure. A sleep changes it.
  seconds clock_gap = 0s;

  /// The pause doubles with each one in a row. `random` spreads the tries of many users who all
  /// lost the cluster at once.
  void add_failure(const Moment& now, seconds interval, uint64_t random);
  bool is_waiting(sys_milliseconds now) const;
  /// The laptop has slept since, so it may be on another network.
  bool is_outdated(const Moment& now) const;
};

/// Each try to connect the VPN may open a window or a password prompt, so these are rationed.
struct VpnTries {
  int64_t count = 0;
  sys_milliseconds last_at;

  bool may_try(sys_milliseconds now) const;
};

struct State {
  /// By the section's name.
  std::map<std::string, Attempt, std::less<>> attempts;
  Startup startup;
  ssh::Route route;
  /// Why the site's snapshot was of no use when it was last tried.
  std::string snapshot_trouble;
  /// Between its readings of the nodes. It is 0 while they are read directly.
  seconds snapshot_interval = 0s;
  /// When the last refresh of the nodes finished, and the last forced one.
  sys_milliseconds finished_at;
  sys_milliseconds forced_at;

  /// When failed jobs' output was last asked for, and when that last met a hung file system.
  sys_milliseconds logs_read_at;
  sys_milliseconds logs_hung_at;

  Failure failure;
  Backoff backoff;
  SignInRecord sign_in;
  /// Digests of the configs that have failed. Only one that is not among these ends a back-off, so
  /// that two front ends with different files cannot take turns at it.
  std::vector<std::string> failed_configs;

  VpnState vpn;
  VpnTries vpn_tries;

  /// Null for a section that was never tried.
  const Attempt* attempt_at(const scheduler::Section& section) const {
    return find_value(attempts, section.name);
  }

  void record_success();
  void remember_failed_config(const std::string& digest);
};

}  // namespace cs::refresh
