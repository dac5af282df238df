#include "card_matcher.h"

#include "cluster_status/text/collections.h"

namespace cs::heatmap {

CardMatcher::CardMatcher(const Snapshot& snapshot, CardOrder order)
    : hosts_(snapshot.nodes), order_(order) {
  for (const Node& node : snapshot.nodes) {
    for (const Card& card : node.gpus) {
      learn_number(node.name, card.index, card.number);
      if (card.util && !card.number) {
        nodes_in_doubt_.insert(node.name);
      }
    }
  }
}

std::string CardMatcher::name_of(std::string_view host) const {
  const Node* node = node_of(host);
  return node == nullptr ? std::string(short_host(host)) : node->name;
}

void CardMatcher::learn_number(const std::string& name, int64_t bus_place,
                               std::optional<int64_t> number) {
  std::optional<int64_t>& known = known_numbers_[{name, bus_place}];
  if (!known) {
    known = number;
  }
}

CardNumbers CardMatcher::squares_of(const std::string& name, std::vector<Device> devices) {
  const Node* node = node_of(name);
  if (node == nullptr) {
    // No scheduler numbers these, so any order will do.
    for (Device& device : devices) {
      device.file_place = device.bus_place ? std::nullopt : device.file_place;
    }
    return number_devices(devices, CardOrder::Unknown, nullptr);
  }

  CardNumbers numbers = number_devices(devices, order_, node);
  for (size_t i = 0; i < devices.size(); ++i) {
    const Device& device = devices[i];
    if (device.is_sliced) continue;
    // What was seen on the node itself beats our assumption that it has but one order.
    if (device.bus_place && !node->has_mig_slices()) {
      const auto* known = find_value(known_numbers_, std::pair(name, *device.bus_place));
      if (known != nullptr && (known->has_value() || order_ == CardOrder::Unknown)) {
        numbers[i] = *known;
      }
    }
    if (!numbers[i]) {
      nodes_in_doubt_.insert(name);
    }
  }
  return numbers;
}

}  // namespace cs::heatmap
