// What one run leaves for the next about a host: when each section was tried, and how long to hold
// back. Moments are on this machine's clock.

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

namespace cs::refresh {

/// Neither pacing nor back-off ever waits longer.
inline constexpr milliseconds kLongestWait = 5min;

struct Attempt {
  /// When the query began.
  sys_milliseconds at;
  /// How long the command took on the login node.
  milliseconds took = 0ms;
  /// Empty when it worked.
  std::string error;
  /// For the probe of the nodes, the partitions that it covered. For any other section, what the
  /// script left in `Reply::notes`.
  std::string note;
};

/// The pause after a failure, which doubles with each one in a row.
struct Backoff {
  int64_t failures = 0;
  sys_milliseconds retry_at;

  /// `random` spreads the tries of many users who all lost the cluster at once.
  void add_failure(sys_milliseconds now, seconds interval, uint64_t random);
  bool is_waiting(sys_milliseconds now) const;
};

/// Sites lock an account after a few refused sign-ins, so these are rationed.
struct SignInRecord {
  /// How many in a row were refused, and the last of those.
  int64_t refusals = 0;
  Failure refusal;
  sys_milliseconds refused_at;
  /// The last try that the user forced.
  sys_milliseconds insisted_at;

  /// After a refusal there is one more try ten minutes later, and a forced one every five minutes.
  bool may_dial(sys_milliseconds now, bool forced) const;
};

/// Each try to connect the VPN may open a window or a password prompt, so these are rationed too.
struct VpnTries {
  int64_t count = 0;
  sys_milliseconds last_at;

  bool may_try(sys_milliseconds now) const;
};

struct State {
  /// By the section's name.
  std::map<std::string, Attempt, std::less<>> attempts;
  ssh::Route route;
  sys_milliseconds finished_at;
  /// When the last forced refresh finished.
  sys_milliseconds forced_at;

  Failure failure;
  Backoff backoff;
  SignInRecord sign_in;
  /// Digests of the config and the keys that have failed. Only one that is not among these earns an
  /// early try, so that two front ends with different files cannot take turns at resetting the
  /// counts.
  std::vector<std::string> failed_credentials;

  VpnState vpn;
  VpnTries vpn_tries;

  /// Null for a section that was never tried.
  const Attempt* attempt_at(const scheduler::Section& section) const {
    return find_value(attempts, section.name);
  }
  bool is_backing_off(sys_milliseconds now) const { return failure && backoff.is_waiting(now); }

  void record_success();
  void remember_failed_credentials(const std::string& digest);
  /// The user has done something about the failure.
  void allow_another_try();
};

}  // namespace cs::refresh
