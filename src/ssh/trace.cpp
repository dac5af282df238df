#include "trace.h"

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs::ssh {
namespace {

// From 10.1, three lines that begin with "** " warn of a key exchange that is not post-quantum.
bool is_routine(std::string_view line) {
  return starts_with_any(
      line, {"** ", "Warning: Permanently added", "Transferred: sent", "Bytes per second: sent"});
}

}  // namespace

Trace read_trace(std::string_view text) {
  Trace trace;
  for (const std::string_view line : split_lines(text)) {
    if (line.starts_with("debug1: ")) {
      trace.has_steps = true;
      if (contains(line, "SSH2_MSG_SERVICE_ACCEPT received")) {
        trace.is_authenticating = true;
      }
      if (contains_any(line, {"master session id", "Sending command"})) {
        trace.has_session = true;
      }
    } else if (line.starts_with("Authenticated to ")) {
      trace.is_authenticating = false;
      // A site's banner may speak of passwords, Duo or time-outs.
      trace.said.clear();
    } else if (!is_routine(line)) {
      trace.said.append(line).push_back('\n');
    }
  }
  return trace;
}

}  // namespace cs::ssh
