// Other programs name a node in their own way: in capitals, or with or without its domain.

#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/node.h"

namespace cs {

/// Without its domain. A numeric address stays whole.
std::string_view short_host(std::string_view host);

class HostNames {
 public:
  /// The nodes must outlive it.
  explicit HostNames(const std::vector<Node>& nodes);

  /// Null where the name is no node's, or could be several nodes'.
  const Node* node_of(std::string_view host) const;

 private:
  // In lower case. A short name that several nodes have leads to null.
  std::map<std::string, const Node*, std::less<>> by_full_name_;
  std::map<std::string, const Node*, std::less<>> by_short_name_;
};

}  // namespace cs
