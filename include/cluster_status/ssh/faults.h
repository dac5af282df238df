#pragma once

#include <string_view>

#include "cluster_status/model/failure.h"
#include "cluster_status/os/process.h"
#include "cluster_status/text/time.h"

namespace cs::ssh {

struct Fault {
  /// What it means for the site's count of failed sign-ins.
  enum class SignIn {
    Unharmed,
    Refused,
    /// It began and came to no end, which a site counts like a refusal.
    Stalled
  };

  Failure failure;
  SignIn sign_in = SignIn::Unharmed;
  /// No server heard of the try, so another costs the site nothing.
  bool never_arrived = false;
};

struct FaultContext {
  std::string_view host;
  /// It tried to sign in, and did not use a connection that was open.
  bool dialled = false;
  /// How long it was given.
  milliseconds timeout = 0ms;
  /// What the ssh to a jump host wrote.
  std::string_view jump_log;
};

/// Why a run of ssh gave no complete reply. `reply_begun` is whether any of it came.
Fault explain_incomplete_reply(const os::ProcessResult& result, bool reply_begun,
                               const FaultContext& context);

Failure no_connection_failure(std::string_view host);

}  // namespace cs::ssh
