#pragma once

#include <string>
#include <string_view>

namespace cs {

/// Why a cluster could not be read. It is a value: nothing that a cluster does throws.
struct Failure {
  /// docs/troubleshooting.md explains each.
  enum class Kind {
    None,
    Config,
    Vpn,
    Network,
    Link,
    Auth,
    HostKey,
    LoginRequired,
    Ssh,
    SlowShell,
    SchedulerMissing,
    Unsupported,
    Controller,
    Denied,
    Scheduler,
    Cache,
    Busy,
    Mock,
    TooLarge,
    Internal
  };

  Kind kind = Kind::None;
  std::string message;
  std::string remedy;
  /// The remedy says more than the usual one for this kind, so no translation of that replaces it.
  bool remedy_is_specific = false;

  explicit operator bool() const { return kind != Kind::None; }
  bool needs_sign_in() const;
  /// The packets do not get through, which a VPN that comes up may mend.
  bool is_unreachable() const { return kind == Kind::Network || kind == Kind::Link; }
  /// Waiting alone will not mend it.
  bool needs_the_user() const;
};

/// The JSON's `error_kind`. Empty for `None`.
std::string_view failure_name(Failure::Kind kind);
/// `None` for a name that is not known.
Failure::Kind failure_named(std::string_view name);

}  // namespace cs
