#pragma once

#include <string_view>

#include "cluster_status/model/failure.h"
#include "cluster_status/os/process.h"

namespace cs::ssh {

struct FaultContext {
  std::string_view host;
  /// It tried to sign in, and did not use a connection that was open.
  bool dialled = false;
  /// What the ssh to a jump host wrote.
  std::string_view jump_log;
};

/// Why a run of ssh gave no complete reply. `reply_begun` is whether any of it came.
Failure explain_incomplete_reply(const os::ProcessResult& result, bool reply_begun,
                                 const FaultContext& context);

}  // namespace cs::ssh
