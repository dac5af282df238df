#include "cluster_status/ssh/faults.h"

#include <initializer_list>
#include <optional>
#include <string>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs::ssh {
namespace {

using End = os::ProcessResult::End;

// The first line that holds one of the phrases.
std::optional<std::string> line_with_any(std::string_view text,
                                         std::initializer_list<std::string_view> phrases) {
  for (const std::string_view line : split_lines(text)) {
    if (contains_any(line, phrases)) return excerpt(trim(line), 200);
  }
  return std::nullopt;
}

Failure explain_refusal(std::string_view said, std::string_view host) {
  if (contains_any(said, {"HOST IDENTIFICATION HAS CHANGED", "Host key verification failed"})) {
    const std::string_view problem =
        contains(said, "HAS CHANGED") ? "not the one that ssh knows" : "unknown to ssh";
    return {.kind = Failure::Kind::HostKey,
            .message = fmt::format("The host key of {} is {}", host, problem),
            .remedy = "Check the key with your site, then run: cluster-status login"};
  }

  const auto line = line_with_any(
      said, {"Permission denied (", "Too many authentication failures", "Permission denied, please",
             "Duo ", "Pushed a login", "assword has expired"});
  if (!line) return {};
  // The line lists the methods that the server would still take.
  const bool wants_only_a_key =
      contains(*line, "publickey") && !contains(*line, "keyboard-interactive");
  if (wants_only_a_key) {
    return {
        .kind = Failure::Kind::Auth,
        .message = "ssh was refused: " + *line,
        .remedy =
            "Load your key (ssh-add) or install it (ssh-copy-id), then run: cluster-status login"};
  }
  return {.kind = Failure::Kind::LoginRequired,
          .message = "Sign-in needed: " + *line,
          .remedy = "Run: cluster-status login"};
}

Failure explain_lost_way(const os::ProcessResult& result, std::string_view said,
                         const FaultContext& context) {
  // ssh's own failures have this status. Any other is the remote command's.
  constexpr int kSshFailed = 255;
  if (contains(said, "Session open refused")) {
    return {.kind = Failure::Kind::Link,
            .message = "The shared connection has no session to spare",
            .remedy = "Close some of your ssh sessions to this host."};
  }
  if (!context.dialled && (result.timed_out() || result.status == kSshFailed)) {
    return {
        .kind = Failure::Kind::Link,
        .message = fmt::format("The connection to {} does not answer", context.host),
        .remedy = fmt::format(
            "Check your network. If it is your own shared connection, end it with: ssh -O exit {}",
            context.host)};
  }

  const auto line = line_with_any(
      said, {"Could not resolve", "connect to host", "timed out", "Connection closed",
             "Connection reset", "forwarding failed", "not responding", "Broken pipe"});
  if (line || result.timed_out()) {
    return {
        .kind = Failure::Kind::Network,
        .message = fmt::format("Cannot reach {}: {}", context.host, line.value_or(result.cause())),
        .remedy = "Check your network, the VPN and SSH_HOST."};
  }
  return {.kind = Failure::Kind::Ssh,
          .message = "ssh failed: " + excerpt(result.cause(), 200),
          .remedy = fmt::format("See what this says in a terminal: ssh {} true", context.host)};
}

}  // namespace

Failure explain_incomplete_reply(const os::ProcessResult& result, bool reply_begun,
                                 const FaultContext& context) {
  if (result.end == End::TooLarge) {
    return {.kind = Failure::Kind::TooLarge,
            .message = "The cluster's reply is larger than 256 MB",
            .remedy = "Check that your shell profile there prints nothing endless."};
  }
  if (reply_begun) {
    return {.kind = Failure::Kind::Link,
            .message = result.timed_out() ? "The reply stopped half way"
                                          : "The connection was cut in mid-reply",
            .remedy = "Check your network; the connection is opened again by itself."};
  }
  if (result.end == End::NotStarted) {
    return {.kind = Failure::Kind::Ssh,
            .message = result.cause(),
            .remedy = "Install OpenSSH's client, or put it on the PATH."};
  }

  // A second factor's prompt may come on standard output.
  const std::string said = fmt::format("{}{}{}", context.jump_log, result.err,
                                       std::string_view(result.out).substr(0, 2000));
  if (Failure refusal = explain_refusal(said, context.host)) return refusal;
  return explain_lost_way(result, said, context);
}

}  // namespace cs::ssh
