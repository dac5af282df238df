#include "cluster_status/ssh/faults.h"

#include <algorithm>
#include <chrono>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "trace.h"

namespace cs::ssh {
namespace {

using End = os::ProcessResult::End;

// ssh's own failures have this status. Any other is the remote command's.
constexpr int kSshFailed = 255;
constexpr const char* kRunLogin = "Run: cluster-status login";

// The first line that holds one of the phrases.
std::optional<std::string> line_with_any(std::string_view text,
                                         std::initializer_list<std::string_view> phrases) {
  for (const std::string_view line : split_lines(text)) {
    if (contains_any(line, phrases)) return excerpt(trim(line), 200);
  }
  return std::nullopt;
}

// What matters comes last, after any banner.
std::string last_words(std::string_view text) {
  constexpr size_t kMostLines = 3;
  std::vector<std::string> lines = split_list(text, '\n');
  // A banner may have a frame of stars or dashes.
  std::erase_if(lines, [](const std::string& line) {
    return has_only_word_characters(line, "*-=#+| ") && std::ranges::none_of(line, is_alpha);
  });
  if (lines.size() > kMostLines) {
    lines.erase(lines.begin(), lines.end() - kMostLines);
  }
  for (std::string& line : lines) {
    line = excerpt(line, 200);
  }
  return join(lines, " / ");
}

Failure explain_stated_refusal(std::string_view said, std::string_view host) {
  if (contains_any(said, {"HOST IDENTIFICATION HAS CHANGED", "Host key verification failed"})) {
    const std::string_view problem =
        contains(said, "HAS CHANGED") ? "not the one that ssh knows" : "unknown to ssh";
    return {.kind = Failure::Kind::HostKey,
            .message = fmt::format("The host key of {} is {}", host, problem),
            .remedy = "Check the key with your site, then run: cluster-status login"};
  }

  auto line = line_with_any(said, {"Permission denied (", "Too many authentication failures"});
  // The line lists the methods that the server would still take.
  if (line && contains(*line, "publickey") && !contains(*line, "keyboard-interactive")) {
    return {
        .kind = Failure::Kind::Auth,
        .message = "ssh was refused: " + *line,
        .remedy =
            "Load your key (ssh-add) or install it (ssh-copy-id), then run: cluster-status login"};
  }
  if (!line) {
    line = line_with_any(
        said, {"Permission denied, please", "Duo ", "Pushed a login", "assword has expired"});
  }
  if (!line) return {};
  return {.kind = Failure::Kind::LoginRequired,
          .message = "Sign-in needed: " + *line,
          .remedy = kRunLogin};
}

// That is all that ssh sees of an account that PAM turns away, such as an expired or a locked one.
bool was_hung_up_on(const Trace& trace) {
  const bool closed = contains_any(trace.said, {"Connection closed by", "Connection reset by",
                                                "closed by remote host", "Received disconnect"});
  if (trace.has_steps) return closed && trace.is_authenticating;
  return closed && !contains_any(trace.said, {"exchange_identification", "UNKNOWN port"});
}

Failure hung_up_failure(const Trace& trace, std::string_view host) {
  return {.kind = Failure::Kind::Auth,
          .message = fmt::format("{} refused the sign-in: {}", host, last_words(trace.said)),
          .remedy =
              "Your account may be expired or locked, or the site closed. Once that is "
              "settled, run: cluster-status login",
          .remedy_is_specific = true};
}

Failure stalled_failure(std::string_view host) {
  return {.kind = Failure::Kind::LoginRequired,
          .message = fmt::format("Signing in to {} came to no end; it may wait for a second "
                                 "factor, or for a touch of your key",
                                 host),
          .remedy = kRunLogin};
}

Failure slow_shell_failure(const FaultContext& context) {
  return {.kind = Failure::Kind::SlowShell,
          .message = fmt::format("Your shell on {} takes more than {} s to start", context.host,
                                 std::chrono::round<seconds>(context.timeout).count()),
          .remedy =
              "It is given more time in the background. To be faster, make your ~/.bashrc "
              "there return early in a shell that is not interactive."};
}

Failure unreachable_failure(std::string_view host, std::string_view cause) {
  Failure failure{.kind = Failure::Kind::Network,
                  .message = fmt::format("Cannot reach {}: {}", host, cause),
                  .remedy = "Check your network, the VPN and SSH_HOST."};
  // That is all that ssh sees when macOS keeps an app off the local network.
  if (contains(cause, "No route to host")) {
    failure.remedy +=
        " From macOS 15, a cluster on the local network also needs SwiftBar, Übersicht or your "
        "terminal switched on in System Settings, Privacy & Security, Local Network.";
    failure.remedy_is_specific = true;
  }
  return failure;
}

Fault explain_lost_way(const os::ProcessResult& result, std::string_view said,
                       const FaultContext& context) {
  if (contains(said, "Session open refused")) {
    return {.failure = {.kind = Failure::Kind::Link,
                        .message = "The shared connection has no session to spare",
                        .remedy = "Close some of your ssh sessions to this host."}};
  }
  if (!context.dialled && (result.timed_out() || result.status == kSshFailed)) {
    return {
        .failure = {.kind = Failure::Kind::Link,
                    .message = fmt::format("The connection to {} does not answer", context.host),
                    .remedy = fmt::format("Check your network. If it is your own shared "
                                          "connection, end it with: ssh -O exit {}",
                                          context.host)}};
  }

  const auto line = line_with_any(
      said, {"Could not resolve", "connect to host", "timed out", "Connection closed",
             "Connection reset", "forwarding failed", "not responding", "Broken pipe"});
  if (line || result.timed_out()) {
    // ssh says these only of the first host on the way. A port that refuses has been reached.
    const bool never_arrived =
        contains_any(said, {"Could not resolve hostname", "connect to host"}) &&
        !contains(said, "Connection refused");
    return {.failure = unreachable_failure(context.host, line.value_or(result.cause())),
            .never_arrived = never_arrived};
  }
  const std::string status = fmt::format("exit status {}", result.status);
  return {
      .failure = {
          .kind = Failure::Kind::Ssh,
          .message = fmt::format("ssh failed: {}", first_non_empty({last_words(said), status})),
          .remedy = fmt::format("See what this says in a terminal: ssh {} true", context.host)}};
}

}  // namespace

Fault explain_incomplete_reply(const os::ProcessResult& result, bool reply_begun,
                               const FaultContext& context) {
  if (result.end == End::TooLarge) {
    return {.failure = {.kind = Failure::Kind::TooLarge,
                        .message = "The cluster's reply is larger than 256 MB",
                        .remedy = "Check that your shell profile there prints nothing endless."}};
  }
  if (reply_begun) {
    return {.failure = {.kind = Failure::Kind::Link,
                        .message = result.timed_out() ? "The reply stopped half way"
                                                      : "The connection was cut in mid-reply",
                        .remedy = "Check your network; the connection is opened again by itself."}};
  }
  if (result.end == End::NotStarted) {
    return {.failure = {.kind = Failure::Kind::Ssh,
                        .message = result.cause(),
                        .remedy = "Install OpenSSH's client, or put it on the PATH."}};
  }

  // A second factor's prompt may come on standard output.
  const Trace trace = read_trace(fmt::format("{}\n{}\n{}", context.jump_log, result.err,
                                             std::string_view(result.out).substr(0, 2000)));
  if (Failure refusal = explain_stated_refusal(trace.said, context.host)) {
    return {.failure = std::move(refusal), .sign_in = Fault::SignIn::Refused};
  }
  if (context.dialled && was_hung_up_on(trace)) {
    return {.failure = hung_up_failure(trace, context.host), .sign_in = Fault::SignIn::Refused};
  }
  if (trace.is_authenticating) {
    return {.failure = stalled_failure(context.host), .sign_in = Fault::SignIn::Stalled};
  }
  if (trace.has_session && result.timed_out()) return {.failure = slow_shell_failure(context)};
  return explain_lost_way(result, trace.said, context);
}

Failure no_connection_failure(std::string_view host) {
  return {.kind = Failure::Kind::LoginRequired,
          .message = fmt::format("No connection to {} is open", host),
          .remedy = kRunLogin};
}

}  // namespace cs::ssh
