#include "link.h"

#include <unistd.h>

#include "cluster_status/text/format.h"
#include "cluster_status/text/quote.h"

namespace cs::refresh {
namespace {

// macOS's 104 bytes, less the 17 that ssh appends while it binds, and the terminator.
constexpr size_t kLongestSocket = 86;
constexpr os::Millis kResolveTimeout = 3000;

std::string setting_in(View resolved, View key) {
  while (!resolved.empty()) {
    if (View value = take_line(resolved); take(value, ' ') == key) return std::string(value == "none" ? "" : value);
  }
  return "";
}

std::string literal(View text) { return replace_all(text, "%", "%%"); }

void add_options(Strings& words, const Strings& options) {
  for (const auto& option : options) words.insert(words.end(), {"-o", option});
}

// "user@host:port" as ssh's arguments.
Strings hop_words(View hop) {
  Strings words;
  skip(hop, "ssh://");
  if (const size_t at = hop.rfind('@'); at != npos) {
    words = {"-l", std::string(hop.substr(0, at))};
    hop.remove_prefix(at + 1);
  }
  const View host = skip(hop, "[") ? take(hop, ']') : take(hop, ':');
  skip(hop, ":");
  if (!hop.empty()) words.insert(words.end(), {"-p", std::string(hop)});
  words.insert(words.end(), {"--", std::string(host)});
  return words;
}

}  // namespace

Link::Link(const Settings& settings, std::string folder, Route& route)
    : settings_(settings), folder_(std::move(folder)), route_(route) {
  if (!settings.local && route.stamp != ssh_config_stamp()) route = {};
}

std::string Link::live_socket() const {
  for (const auto* socket : {&route_.user_socket, &route_.own_socket}) {
    if (os::socket_answers(*socket)) return *socket;
  }
  return "";
}

os::Command Link::ssh(Strings options, const Strings& command) const {
  options.insert(options.begin(), {"ssh", "-T", "-x"});
  add_options(options, {"BatchMode=yes", "ControlPersist=300", fill("ConnectTimeout={}", settings_.ssh_timeout),
                        "ServerAliveInterval=5", "ServerAliveCountMax=2", "Compression=yes", "RemoteCommand=none",
                        "ClearAllForwardings=yes", "PermitLocalCommand=no", "LogLevel=INFO"});
  options.insert(options.end(), {"--", settings_.ssh_host});
  options.insert(options.end(), command.begin(), command.end());
  return {options, kResolveTimeout, settings_.exported};
}

// With the master gone or full, ssh would sign in afresh; a proxy that fails at once stops that.
os::Command Link::attach(Strings options, const Strings& command) const {
  options.insert(options.end(), {"-S", literal(live_socket())});
  add_options(options, {"ControlMaster=no", "ProxyCommand=false"});
  return ssh(options, command);
}

os::Command Link::tunnel(const std::string& host, Int port) const {
  return attach({"-W", fill("[{}]:{}", host, port)}, {});
}

// ssh passes no option on to a ProxyJump host, which would then be offered passwords. Its messages go to a file,
// because a persisting master discards its proxy's.
std::string Link::jump_command(Strings hops, int depth) const {
  const Strings target = hop_words(hops.back());
  hops.pop_back();
  Strings words{"ssh", "-E", folder_ + "/jump.log"};
  add_options(
      words, {"BatchMode=yes", "ControlMaster=no", "LogLevel=ERROR", fill("ConnectTimeout={}", settings_.ssh_timeout)});
  if (!hops.empty()) {
    add_options(words, {"ProxyCommand=" + jump_command(hops, depth + 1)});
  } else if (depth < 4) {
    Strings ask{"ssh", "-G"};
    ask.insert(ask.end(), target.begin(), target.end());
    add_options(words, proxy_options(os::run({ask, kResolveTimeout, settings_.exported}).out, depth + 1));
  }
  return literal(shell_line(words)) + " -W '[%h]:%p' " + literal(shell_line(target));
}

Strings Link::proxy_options(View resolved, int depth) const {
  if (const Strings hops = split_list(setting_in(resolved, "proxyjump")); !hops.empty())
    return {"ProxyCommand=" + jump_command(hops, depth)};
  const std::string proxy = setting_in(resolved, "proxycommand");
  View arguments = proxy;
  const View program = take(arguments, ' ');
  if (base_name(program) != "ssh") return {};
  return {fill("ProxyCommand={} -o BatchMode=yes -E {} {}", program, literal(shell_word(folder_ + "/jump.log")),
               arguments)};
}

Strings Link::resolve() {
  const std::string resolved =
      os::run({{"ssh", "-G", "--", settings_.ssh_host}, kResolveTimeout, settings_.exported}).out;
  const std::string name = "/s-" + digest(fill("{} {} {} {} {} {}", folder_, os::host_name(),
                                               setting_in(resolved, "user"), setting_in(resolved, "hostname"),
                                               setting_in(resolved, "port"), setting_in(resolved, "proxyjump")))
                                       .substr(0, 12);
  const std::string spare = fill("/tmp/cluster-status-{}", getuid());
  const bool fits =
      folder_.size() + name.size() <= kLongestSocket && folder_.starts_with('/') && !contains(folder_, "${");
  route_ = {fits                     ? folder_ + name
            : os::private_dir(spare) ? spare + name
                                     : "",
            setting_in(resolved, "controlpath"), ssh_config_stamp()};
  Strings options{"-S", route_.own_socket.empty() ? "none" : literal(route_.own_socket), "-o", "ControlMaster=auto"};
  if (!is_open()) add_options(options, proxy_options(resolved, 0));
  return options;
}

// A master on a dead link still passes `-O check`. One that is itself stuck loses its socket, and ends when it is idle.
void Link::close_own() const {
  if (!os::socket_answers(route_.own_socket)) return;
  os::run({{"ssh", "-S", literal(route_.own_socket), "-O", "exit", "--", settings_.ssh_host}, 500, settings_.exported});
  os::remove_file(route_.own_socket);
}

Exchange Link::exchange(slurm::Query query, os::Millis timeout, bool may_dial, const std::function<void()>& heartbeat) {
  const os::Millis deadline = os::steady_ms() + timeout;
  const Strings shell{"sh", "-s"};
  os::Command command{shell, 0, settings_.exported};
  dialled_ = false;
  if (!settings_.local) {
    const bool was_open = is_open();
    const Strings options = was_open ? Strings() : resolve();
    // Resolving may find the user's own master.
    dialled_ = !was_open && !is_open();
    if (dialled_ && (!may_dial || settings_.attach_only)) {
      dialled_ = false;
      return {{"login_required", fill("No connection to {} is open", settings_.ssh_host), "Run: cluster-status login"},
              {},
              {}};
    }
    if (dialled_) os::remove_file(folder_ + "/jump.log");
    command = dialled_ ? ssh(options, shell) : attach({}, shell);
  }
  command.timeout = deadline - os::steady_ms();
  // The commands must give up before we do, and signing in takes part of the time.
  query.budget = std::max<Int>(1, std::min(query.budget, command.timeout / 1000 - (dialled_ ? 4 : 2)));
  query.marker = fill("@@{:x}", os::random_number() >> 1);
  command.input = slurm::script_for(query);
  command.heartbeat = heartbeat;
  const auto result = std::make_shared<const os::Result>(os::run(command));

  Exchange exchange{{}, slurm::read_reply(result->out, result->err, query.marker), result};
  if (exchange.reply.complete) return exchange;
  const bool timed_out = result->end == os::Result::End::TimedOut;
  // The master died under us before anything was asked.
  if (!settings_.local && !dialled_ && !exchange.reply.begun && !timed_out && may_dial && !is_open() &&
      deadline - os::steady_ms() > 5000)
    return this->exchange(query, deadline - os::steady_ms(), may_dial, heartbeat);
  if (timed_out && !settings_.local) close_own();
  if (exchange.reply.begun && result->end != os::Result::End::TooLarge) {
    exchange.failure = {"link", timed_out ? "The reply stopped half way" : "The connection was cut in mid-reply",
                        "Check your network; the connection is opened again by itself."};
  } else {
    const std::string jump = dialled_ ? os::read_file(folder_ + "/jump.log", 65536).value_or("") : "";
    exchange.failure = explain_ssh(*result, jump + result->err + result->out.substr(0, 2000), !dialled_, settings_);
  }
  return exchange;
}

int Link::sign_in() {
  resolve();
  // The user's own socket is signed in where ssh is set up to share it, so that their other sessions gain too.
  const std::string socket = is_open()                    ? live_socket()
                             : route_.user_socket.empty() ? route_.own_socket
                                                          : route_.user_socket;
  if (socket.empty()) fail("There is no private place for ssh's control socket: check {} and /tmp", folder_);
  Strings words{"ssh", "-T", "-x", "-S", literal(socket)};
  add_options(words, {"ControlMaster=auto", "ControlPersist=12h", "BatchMode=no", "ServerAliveInterval=15",
                      "ServerAliveCountMax=4", "Compression=yes", "RemoteCommand=none", "PermitLocalCommand=no"});
  if (socket == route_.own_socket) add_options(words, {"ClearAllForwardings=yes"});
  words.insert(words.end(), {"--", settings_.ssh_host, "true"});
  return os::run_interactive({words, 600'000, settings_.exported});
}

}  // namespace cs::refresh
