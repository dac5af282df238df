#include "cluster_status/model/host_names.h"

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs {

std::string_view short_host(std::string_view host) {
  const bool is_numeric = host.find_first_not_of("0123456789.") == std::string_view::npos;
  return is_numeric ? host : before(host, '.');
}

HostNames::HostNames(const std::vector<Node>& nodes) {
  for (const Node& node : nodes) {
    const std::string name = to_lower(node.name);
    by_full_name_.emplace(name, &node);
    const auto [entry, is_new] = by_short_name_.emplace(short_host(name), &node);
    if (!is_new) {
      entry->second = nullptr;
    }
  }
}

const Node* HostNames::node_of(std::string_view host) const {
  const std::string name = to_lower(host);
  if (const auto* node = find_value(by_full_name_, name)) return *node;
  const auto* node = find_value(by_short_name_, short_host(name));
  return node == nullptr ? nullptr : *node;
}

}  // namespace cs
