#include "cluster_status/ssh/link.h"

#include <unistd.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/config/config.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/files.h"
#include "cluster_status/ssh/credentials.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "jump_hosts.h"
#include "options.h"
#include "trace.h"

namespace cs::ssh {
namespace {

// macOS's 104 bytes, less the 17 that ssh appends while it binds, and the terminator.
constexpr size_t kLongestSocketPath = 86;

// In the cache where that path will do, and else in /tmp. Empty where neither is safe.
std::string choose_socket_path(const std::string& folder, char letter,
                               const ResolvedOptions& resolved) {
  const std::string identity =
      fmt::format("{} {} {} {} {} {}", folder, os::host_name(), resolved["user"],
                  resolved["hostname"], resolved["port"], resolved["proxyjump"]);
  const std::string name = fmt::format("/{}-{}", letter, digest(identity).substr(0, 12));
  // ssh would expand ${...} in the path.
  const bool folder_will_do = folder.size() + name.size() <= kLongestSocketPath &&
                              folder.starts_with('/') && !contains(folder, "${");
  if (folder_will_do) return folder + name;

  const std::string spare = fmt::format("/tmp/cluster-status-{}", getuid());
  return os::make_private_dir(spare) ? spare + name : "";
}

// The commands should give up before we do.
seconds budget_within(milliseconds timeout, seconds wanted) {
  return std::max(1s, std::min(wanted, whole_seconds(timeout) - 2s));
}

}  // namespace

Link::Link(const Settings& settings, std::string folder, Route& route)
    : settings_(settings), folder_(std::move(folder)), route_(route) {
  if (!settings.local && route.stamp != ssh_config_stamp()) {
    route = {};
  }
}

std::string Link::live_socket() const {
  if (os::socket_answers(route_.user_socket)) return route_.user_socket;
  if (os::socket_answers(route_.login_socket)) return route_.login_socket;
  if (os::socket_answers(route_.own_socket)) return route_.own_socket;
  return "";
}

os::Command Link::ssh_command(const std::vector<std::string>& options,
                              const std::vector<std::string>& remote_command) const {
  std::vector<std::string> argv{"ssh", "-T", "-x"};
  append(argv, options);
  add_ssh_options(argv, {"BatchMode=yes", "ControlPersist=300",
                         fmt::format("ConnectTimeout={}", settings_.ssh_timeout.count()),
                         "ServerAliveInterval=5", "ServerAliveCountMax=2", "Compression=yes",
                         "RemoteCommand=none", "ClearAllForwardings=yes", "PermitLocalCommand=no",
                         kTraceOption});
  append(argv, {"--", settings_.ssh_host});
  append(argv, remote_command);
  return {.argv = std::move(argv), .env = settings_.exported};
}

os::Command Link::attach_command(std::vector<std::string> options,
                                 const std::vector<std::string>& remote_command) const {
  append(options, {"-S", without_tokens(live_socket())});
  // With the master gone or full, ssh would sign in afresh. A proxy that fails at once stops that.
  add_ssh_options(options, {"ControlMaster=no", "ProxyCommand=false"});
  return ssh_command(options, remote_command);
}

os::Command Link::tunnel(const std::string& host, int64_t port) const {
  return attach_command({"-W", fmt::format("[{}]:{}", host, port)}, {});
}

std::vector<std::string> Link::find_route() {
  const ResolvedOptions resolved({"--", settings_.ssh_host}, settings_.exported);
  route_ = {.own_socket = choose_socket_path(folder_, 's', resolved),
            .login_socket = choose_socket_path(folder_, 'l', resolved),
            .user_socket = resolved["controlpath"],
            .stamp = ssh_config_stamp()};

  std::vector<std::string> options{"-S",
                                   without_tokens(first_non_empty({route_.own_socket, "none"}))};
  add_ssh_options(options, {"ControlMaster=auto"});
  if (!is_open()) {
    add_ssh_options(options, batch_proxy_options(resolved, settings_, jump_log_path()));
  }
  return options;
}

// A master on a dead link ends by its own keep-alive, and one on a slow link must stay. One that is
// itself stuck loses its socket here, and ends when it is idle.
void Link::drop_own_connection_if_stuck() const {
  if (!os::socket_answers(route_.own_socket)) return;
  const os::ProcessResult check = os::run({.argv = {"ssh", "-S", without_tokens(route_.own_socket),
                                                    "-O", "check", "--", settings_.ssh_host},
                                           .timeout = 1s,
                                           .env = settings_.exported});
  if (check.timed_out()) {
    os::remove_file(route_.own_socket);
  }
}

Exchange Link::exchange(const scheduler::Scheduler& scheduler, scheduler::Query query,
                        const ExchangeOptions& options) {
  const os::steady_time deadline = os::steady_now() + options.timeout;
  const std::vector<std::string> shell{"sh", "-s"};

  std::vector<std::string> dial_options;
  bool dialling = false;
  if (!settings_.local && !is_open()) {
    dial_options = find_route();
    // The new route may lead to the user's own connection.
    dialling = !is_open();
  }
  if (dialling && (!options.may_dial || settings_.attach_only)) {
    return {.fault = {.failure = no_connection_failure(settings_.ssh_host)}};
  }

  os::Command command{.argv = shell, .env = settings_.exported};
  if (dialling) {
    os::remove_file(jump_log_path());
    command = ssh_command(dial_options, shell);
  } else if (!settings_.local) {
    command = attach_command({}, shell);
  }
  command.timeout = deadline - os::steady_now();
  command.heartbeat = options.heartbeat;
  command.is_unhurried = options.is_unhurried;
  query.budget = budget_within(command.timeout, query.budget);
  const std::string marker = fmt::format("@@{:x}", os::random_number() >> 1);
  command.input = scheduler::script_for(scheduler, query, marker);

  scheduler::AnswerStream stream(marker, options.on_answer);
  if (options.on_answer) {
    command.on_output = [&](std::string_view out) { stream.read(out); };
  }
  os::ProcessResult result = os::run(command);
  const std::string jump_log =
      dialling ? os::read_file(jump_log_path(), os::kMebibyte).value_or("") : "";
  Exchange exchange = read_exchange(std::move(result), marker,
                                    {.host = settings_.ssh_host,
                                     .dialled = dialling,
                                     .timeout = command.timeout,
                                     .jump_log = jump_log});
  if (settings_.local || dialling || exchange.reply.begun) return exchange;

  const bool master_died = !exchange.timed_out && !is_open();
  const milliseconds time_to_spare = deadline - os::steady_now();
  if (master_died && options.may_dial && time_to_spare > 5s && !query.changes_cluster) {
    ExchangeOptions again = options;
    again.timeout = time_to_spare;
    return this->exchange(scheduler, query, again);
  }
  if (exchange.timed_out) {
    drop_own_connection_if_stuck();
  }
  return exchange;
}

bool Link::sign_in() {
  find_route();
  // Where ssh is set up to share connections, the user's own socket is the one to sign in, so that
  // their other sessions gain too.
  const std::string socket(
      first_non_empty({live_socket(), route_.user_socket, route_.login_socket}));
  if (socket.empty()) {
    throw std::runtime_error(fmt::format(
        "There is no private place for ssh's control socket: check {} and /tmp", folder_));
  }

  std::vector<std::string> argv{"ssh", "-T", "-x", "-S", without_tokens(socket)};
  add_ssh_options(argv, {"ControlMaster=auto", "ControlPersist=12h", "BatchMode=no",
                         "ServerAliveInterval=15", "ServerAliveCountMax=4", "Compression=yes",
                         "RemoteCommand=none", "PermitLocalCommand=no"});
  if (socket != route_.user_socket) {
    add_ssh_options(argv, {"ClearAllForwardings=yes"});
  }
  append(argv, {"--", settings_.ssh_host, "true"});
  return os::run_interactive({.argv = argv, .timeout = 10min, .env = settings_.exported}) == 0;
}

Exchange read_exchange(os::ProcessResult result, std::string_view marker,
                       const FaultContext& context) {
  const auto kept = std::make_shared<const os::ProcessResult>(std::move(result));
  Exchange exchange{
      .reply = scheduler::read_reply({.view = kept->out, .owner = kept}, read_trace(kept->err).said,
                                     marker, kept->arrivals),
      .dialled = context.dialled,
      .timed_out = kept->timed_out()};
  if (!exchange.reply.complete) {
    exchange.fault = explain_incomplete_reply(*kept, exchange.reply.begun, context);
  }
  return exchange;
}

std::string address_of(std::string_view host, const os::Environment& environment) {
  const ResolvedOptions resolved({"--", std::string(host)}, environment);
  const std::string name = to_lower(first_non_empty({resolved["hostname"], after_last(host, '@')}));
  return join({name, resolved["port"], resolved["proxyjump"], resolved["proxycommand"]}, " ");
}

Failure check_host(const Settings& settings) {
  const std::string& host = settings.ssh_host;
  if (settings.local) return {};
  if (host.empty()) {
    return {.kind = Failure::Kind::Config,
            .message = "SSH_HOST is not set",
            .remedy = fmt::format(
                "Set SSH_HOST to your login node in {}. On a login node itself, set LOCAL=1 there.",
                config_path())};
  }
  if (host.front() == '-' || !has_only_word_characters(host, ".-@:/[]%+")) {
    return {.kind = Failure::Kind::Config,
            .message = fmt::format("SSH_HOST must be one host or ssh alias, not \"{}\"",
                                   excerpt(host, 60)),
            .remedy = "Put options such as a port in ~/.ssh/config."};
  }
  return {};
}

}  // namespace cs::ssh
