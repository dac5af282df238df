#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cluster_status/config/settings.h"
#include "cluster_status/model/node.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/vpn.h"
#include "cluster_status/os/process.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/ssh/credentials.h"
#include "cluster_status/ssh/link.h"
#include "cluster_status/text/time.h"
#include "transport.h"

namespace cs::refresh {

/// The real way to a cluster.
class SshTransport final : public Transport {
 public:
  /// ssh's sockets and small files go into `folder`.
  SshTransport(const Cluster& cluster, std::string folder)
      : settings_(cluster.settings), scheduler_(cluster.scheduler), folder_(std::move(folder)) {}

  VpnState check_vpn() override;
  VpnState connect_vpn(const VpnState& state, const os::Heartbeat& heartbeat) override;
  std::string config_digest() override;
  std::vector<std::string> credentials(ssh::KnownHosts known_hosts) override;
  bool is_open(ssh::Route& route) override;
  ssh::Exchange exchange(const scheduler::Query& query, const ssh::ExchangeOptions& options,
                         ssh::Route& route) override;
  std::string fetch_agents(const Snapshot& snapshot, ssh::Route& route) override;

 private:
  const Settings& settings_;
  SchedulerInUse scheduler_;
  std::string folder_;
};

/// The agents' values for the nodes, condensed. `now` is on the cluster's clock. It talks over
/// `socket` if there is one, and else connects by itself. Throws `std::runtime_error`.
std::string read_agents_from_redis(const Settings& settings, const std::vector<Node>& nodes,
                                   sys_seconds now, std::optional<int> socket = std::nullopt);

}  // namespace cs::refresh
