#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/vpn.h"
#include "cluster_status/os/process.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/ssh/credentials.h"
#include "cluster_status/ssh/link.h"
#include "cluster_status/text/time.h"
#include "refresh/transport.h"
#include "slurm/sections.h"
#include "support/fake_clock.h"
#include "support/snapshots.h"

namespace cs {

// What OpenSSH 9.2 writes on standard error, less most of its steps.
inline constexpr const char* kNoRoute =
    "debug1: Connecting to hpc\r\nssh: connect to host hpc port 22: No route to host\r\n";
inline constexpr const char* kPortClosed =
    "debug1: Connecting to hpc\r\nssh: connect to host hpc port 22: Connection refused\r\n";
inline constexpr const char* kKeyRefused =
    "debug1: SSH2_MSG_SERVICE_ACCEPT received\r\nalice@hpc: Permission denied (publickey).\r\n";
inline constexpr const char* kAccountExpired =
    "debug1: SSH2_MSG_SERVICE_ACCEPT received\r\nYour account has expired\nConnection closed by "
    "10.0.0.1 port 22\r\n";
inline constexpr const char* kSessionOpen =
    "debug1: mux_client_request_session: master session id: 2\r\n";

/// ssh and a login node. It answers with what the test has set, takes the time that the real ones
/// would, and notes each call.
class FakeTransport final : public refresh::Transport {
 public:
  struct Output {
    std::string text;
    int status = 0;
    milliseconds took = 0ms;
    /// Its time on the way to us.
    milliseconds transfer = 0ms;
  };

  struct Call {
    sys_milliseconds at;
    std::vector<scheduler::Section> sections;
    std::vector<scheduler::FilePart> files;
  };

  explicit FakeTransport(FakeClock& clock) : clock_(clock) {}

  VpnState check_vpn() override { return vpn; }
  VpnState connect_vpn(const VpnState& state, const os::Heartbeat& heartbeat) override;
  std::string config_digest() override { return "config"; }
  std::vector<std::string> credentials(ssh::KnownHosts /*known_hosts*/) override { return keys; }
  bool is_open(ssh::Route& /*route*/) override { return is_connected; }
  ssh::Exchange exchange(const scheduler::Query& query, const ssh::ExchangeOptions& options,
                         ssh::Route& route) override;
  std::string fetch_agents(const Snapshot& /*snapshot*/, ssh::Route& /*route*/) override {
    return "";
  }

  int64_t times_asked(const scheduler::Section& section) const;
  /// The open connection is lost, and each dial fails with these words until they are emptied.
  void fail_with(std::string words);

  /// A section that is not here succeeds at once, and prints nothing.
  std::map<scheduler::Section, Output> outputs{{slurm::kNodes, {.text = node_line("n1")}}};
  /// By path. One that is not here does not exist.
  std::map<std::string, Output> files;
  /// If set, it is called as each script begins, to bring `outputs` up to date.
  std::function<void(const scheduler::Query&)> on_script;
  milliseconds shell_start = 0ms;
  /// If set, the connection breaks after this many bytes of the reply.
  std::optional<size_t> cut_after;
  bool is_connected = false;
  std::vector<std::string> keys{"first key"};
  VpnState vpn;

  /// Each exchange that reached the network. All these times are true ones.
  std::vector<Call> calls;
  /// What the site has counted, and how many since a sign-in last worked.
  std::vector<sys_milliseconds> failed_sign_ins;
  int64_t failed_in_a_row = 0;
  int64_t vpn_connects = 0;
  size_t last_reply_size = 0;

 private:
  os::ProcessResult dial();
  os::ProcessResult run_script(const scheduler::Query& query, milliseconds timeout);
  /// The whole reply, as it would arrive with no time limit.
  os::ProcessResult reply_to(const scheduler::Query& query) const;

  FakeClock& clock_;
  std::string ssh_error_;
};

}  // namespace cs
