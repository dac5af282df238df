#include "ssh_transport.h"

#include <map>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/gpu/agent_values.h"
#include "cluster_status/model/host_names.h"
#include "cluster_status/net/redis.h"
#include "cluster_status/refresh/vpn_control.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs::refresh {
namespace {

// Noded's key is the host's name as its kernel has it, so often with the domain. A node that two
// keys could name gets neither value.
void add_values_under_other_names(net::Redis& redis, const std::vector<Node>& nodes,
                                  std::vector<std::string>& values) {
  const HostNames names(nodes);
  std::map<size_t, std::vector<std::string>> keys_by_node;
  for (const std::string& key : redis.list_keys()) {
    const Node* node = names.node_of(key);
    if (node == nullptr) continue;
    if (const auto place = static_cast<size_t>(node - nodes.data()); values[place].empty()) {
      add_unique(keys_by_node[place], key);
    }
  }
  std::erase_if(keys_by_node, [](const auto& entry) { return entry.second.size() > 1; });

  std::vector<std::string> keys;
  keys.reserve(keys_by_node.size());
  for (const auto& [place, found] : keys_by_node) {
    keys.push_back(found.front());
  }
  std::vector<std::string> more = redis.get_all(keys);
  auto next = more.begin();
  for (const auto& [place, found] : keys_by_node) {
    values[place] = std::move(*next++);
  }
}

}  // namespace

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
  return ssh::Link(settings_, folder_, route).exchange(*scheduler_, query, options);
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
  net::Redis redis(address, socket);
  const std::vector<std::string> names = names_of(nodes);
  std::vector<std::string> values = redis.get_all(names);
  if (contains(values, "")) {
    add_values_under_other_names(redis, nodes, values);
  }

  std::string lines;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!values[i].empty()) {
      lines += gpu::condense_agent_value(names[i], values[i], now);
    }
  }
  return lines;
}

}  // namespace cs::refresh
