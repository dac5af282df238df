#pragma once

#include <string>
#include <vector>

#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/vpn.h"
#include "cluster_status/os/process.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/ssh/credentials.h"
#include "cluster_status/ssh/link.h"

namespace cs::refresh {

/// The whole way to one cluster: the VPN, ssh and what lies behind them. A call that takes a
/// `route` keeps it up to date.
class Transport {
 public:
  virtual ~Transport() = default;

  virtual VpnState check_vpn() = 0;
  /// Starts it, and waits for it.
  virtual VpnState connect_vpn(const VpnState& state, const os::Heartbeat& heartbeat) = 0;

  /// Changes with our config and with ssh's.
  virtual std::string config_digest() = 0;
  /// As `ssh::list_credentials`.
  virtual std::vector<std::string> credentials(ssh::KnownHosts known_hosts) = 0;
  /// Whether a connection is there that needs no sign-in.
  virtual bool is_open(ssh::Route& route) = 0;
  virtual ssh::Exchange exchange(const scheduler::Query& query, const ssh::ExchangeOptions& options,
                                 ssh::Route& route) = 0;

  /// The text of `scheduler::kAgents` for the snapshot's nodes. Throws `std::runtime_error`.
  virtual std::string fetch_agents(const Snapshot& snapshot, ssh::Route& route) = 0;
};

}  // namespace cs::refresh
