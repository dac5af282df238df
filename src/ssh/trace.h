// How far ssh got, from what it wrote on standard error.

#pragma once

#include <string>
#include <string_view>

namespace cs::ssh {

/// At this level ssh names each step. Unlike -v, it does not make a master keep standard error.
inline constexpr const char* kTraceOption = "LogLevel=DEBUG1";

struct Trace {
  /// The steps were named at all. A wrapper around ssh may have kept them from us.
  bool has_steps = false;
  /// A host, the last or one on the way, began to authenticate us and did not finish.
  bool is_authenticating = false;
  /// The login node has opened a session, and so has started the user's shell.
  bool has_session = false;
  /// All but the steps, ssh's standing warnings, and what came before a sign-in that worked.
  std::string said;
};

Trace read_trace(std::string_view text);

}  // namespace cs::ssh
