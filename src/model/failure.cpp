#include "cluster_status/model/failure.h"

#include <algorithm>
#include <array>

#include "cluster_status/text/collections.h"

namespace cs {
namespace {

struct FailureName {
  Failure::Kind kind;
  std::string_view name;
};

// These are released, so they stay as they are whatever the scheduler.
constexpr auto kFailureNames = std::to_array<FailureName>({
    {Failure::Kind::None, ""},
    {Failure::Kind::Config, "config"},
    {Failure::Kind::Vpn, "vpn"},
    {Failure::Kind::Network, "network"},
    {Failure::Kind::Link, "link"},
    {Failure::Kind::Auth, "auth"},
    {Failure::Kind::HostKey, "host_key"},
    {Failure::Kind::LoginRequired, "login_required"},
    {Failure::Kind::Ssh, "ssh"},
    {Failure::Kind::SlowShell, "slow_shell"},
    {Failure::Kind::SchedulerMissing, "slurm_missing"},
    {Failure::Kind::Unsupported, "unsupported"},
    {Failure::Kind::Controller, "controller"},
    {Failure::Kind::Denied, "denied"},
    {Failure::Kind::Scheduler, "slurm"},
    {Failure::Kind::Cache, "cache"},
    {Failure::Kind::Busy, "busy"},
    {Failure::Kind::Mock, "mock"},
    {Failure::Kind::TooLarge, "too_large"},
    {Failure::Kind::Internal, "internal"},
});

}  // namespace

bool Failure::needs_sign_in() const {
  return is_one_of(kind, {Kind::Auth, Kind::HostKey, Kind::LoginRequired});
}

bool Failure::needs_the_user() const {
  return needs_sign_in() || is_one_of(kind, {Kind::Config, Kind::Mock, Kind::SchedulerMissing,
                                             Kind::Unsupported, Kind::Denied});
}

std::string_view failure_name(Failure::Kind kind) {
  return std::ranges::find(kFailureNames, kind, &FailureName::kind)->name;
}

Failure::Kind failure_named(std::string_view name) {
  const FailureName* entry = find_by_name(kFailureNames, name);
  return entry == nullptr ? Failure::Kind::None : entry->kind;
}

}  // namespace cs
