// Sites ban an address, or lock an account, after a few failed sign-ins, so these are rationed.
// docs/connecting.md has the rules and their reasons.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/failure.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/ssh/link.h"
#include "cluster_status/text/time.h"

namespace cs::refresh {

/// A moment on both of this machine's clocks.
struct Moment {
  sys_milliseconds date;
  os::steady_time awake;

  static Moment on(const os::Clock& clock) {
    return {.date = clock.now(), .awake = clock.steady()};
  }
  bool operator==(const Moment&) const = default;
};

/// What speaks for another try.
struct Grounds {
  /// The user asks for it.
  bool forced = false;
  /// There is a key or a config that has not been refused yet.
  bool has_new_credentials = false;
};

struct SignInRecord {
  /// The last few failures. A try counts as one from its start until it turns out otherwise, since
  /// we may be killed before we hear.
  std::vector<Moment> failures;
  /// How many there were since a sign-in last worked.
  int64_t failures_in_a_row = 0;

  /// How many of those we saw refused or stall, and the last of these.
  int64_t refusals = 0;
  Failure refusal;
  sys_milliseconds refused_at;
  /// It was never told no, so more patience may be all that it takes.
  bool stalled = false;
  /// The site refuses each session, so an open connection is no way around it.
  bool refuses_sessions = false;
  /// All that was on offer in those tries.
  std::vector<std::string> refused_credentials;
  /// The last try that the user forced.
  sys_milliseconds insisted_at;

  bool is_paused(const Moment& now) const { return refusals > 0 || is_at_ceiling(now); }
  /// While this holds, nothing but the user makes us try.
  bool is_at_ceiling(const Moment& now) const;
  bool may_try(const Moment& now, const Grounds& grounds) const;
  bool any_is_new(const std::vector<std::string>& credentials) const;
  /// What to tell the user while no try may be made.
  Failure reason_for_pause(std::string_view host) const;

  void count_failure(const Moment& at);
  void withdraw_failure(const Moment& at);
  /// Counts what came of an exchange. After a refusal, also call `remember_refused`.
  void note(const ssh::Exchange& exchange, const Moment& now);
  void remember_refused(const std::vector<std::string>& credentials);
  /// Recent failures still count, as they do at the site.
  void note_success();
};

}  // namespace cs::refresh
