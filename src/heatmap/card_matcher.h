// Ties what the site's monitoring calls a host and a card to the map's nodes and squares.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cluster_status/model/card_identity.h"
#include "cluster_status/model/host_names.h"
#include "cluster_status/model/snapshot.h"

namespace cs::heatmap {

class CardMatcher {
 public:
  /// It knows what the snapshot's own measurements have found out about the cards' numbers.
  CardMatcher(const Snapshot& snapshot, CardOrder order);

  /// Null for a machine outside the scheduler.
  const Node* node_of(std::string_view host) const { return hosts_.node_of(host); }
  /// The scheduler's name, or else the host's without its domain.
  std::string name_of(std::string_view host) const;

  /// An agent's word on the card at that place on the bus.
  void learn_number(const std::string& name, int64_t bus_place, std::optional<int64_t> number);
  /// The square of each device. They are all that one source has of that node.
  CardNumbers squares_of(const std::string& name, std::vector<Device> devices);

  /// Those with a measured card that no square was found for.
  const std::set<std::string>& nodes_in_doubt() const { return nodes_in_doubt_; }

 private:
  HostNames hosts_;
  CardOrder order_;
  /// By node and place on the bus.
  std::map<std::pair<std::string, int64_t>, std::optional<int64_t>> known_numbers_;
  std::set<std::string> nodes_in_doubt_;
};

}  // namespace cs::heatmap
