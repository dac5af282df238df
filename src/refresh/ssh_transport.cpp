#include "ssh_transport.h"

#include <stdexcept>

#include <fmt/format.h>

#include "cluster_status/gpu/agent_values.h"
#include "cluster_status/net/redis.h"
#include "cluster_status/refresh/vpn_control.h"
#include "cluster_status/text/strings.h"

namespace cs::refresh {

VpnState SshTransport::check_vpn() { return read_vpn_state(settings_); }

VpnState SshTransport::connect_vpn(const VpnState& state, const os::Heartbeat& heartbeat) {
  return bring_vpn_up(settings_, state, heartbeat);
}

std::string SshTransport::config_digest() {
  return digest(fmt::format("{} {:d} {}", settings_.file_digest, settings_.attach_only,
                            ssh::ssh_config_stamp()));
}

std::vector<std::string> SshTransport::credentials(ssh::KnownHosts known_hosts) {
  return ssh::list_credentials(settings_, known_hosts);
}

bool SshTransport::is_open(ssh::Route& route) {
  return !settings_.local && ssh::Link(settings_, folder_, route).is_open();
}

ssh::Exchange SshTransport::exchange(const scheduler::Query& query,
                                     const ssh::ExchangeOptions& options, ssh::Route& route) {
  return ssh::Link(settings_, folder_, route).exchange(scheduler_, query, options);
}

std::string SshTransport::fetch_agents(const Snapshot& snapshot, ssh::Route& route) {
  if (settings_.local) return read_agents_from_redis(settings_, snapshot.nodes, snapshot.now);

  const net::RedisAddress address = net::read_redis_url(settings_.redis_url);
  const ssh::Link link(settings_, folder_, route);
  if (!link.is_open()) {
    throw std::runtime_error("ssh cannot share its connection");
  }
  const os::Child tunnel(link.tunnel(address.host, address.port), os::Child::Mode::Socket);
  return read_agents_from_redis(settings_, snapshot.nodes, snapshot.now, tunnel.socket());
}

std::string read_agents_from_redis(const Settings& settings, const std::vector<Node>& nodes,
                                   sys_seconds now, std::optional<int> socket) {
  net::RedisAddress address = net::read_redis_url(settings.redis_url);
  address.timeout = 1500ms;
  std::vector<std::string> names;
  names.reserve(nodes.size());
  for (const Node& node : nodes) {
    names.push_back(node.name);
  }

  const std::vector<std::string> values = net::Redis(address, socket).get_all(names);
  std::string lines;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!values[i].empty()) {
      lines += gpu::condense_agent_value(names[i], values[i], now);
    }
  }
  return lines;
}

}  // namespace cs::refresh
