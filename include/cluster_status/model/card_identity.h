// A GPU has three numbers: the scheduler's, its place on the PCI bus (nvidia-smi's index), and that
// of its device file. The scheduler's is its identity here, since jobs are given that one. This
// finds it from the others. docs/cards.md has the rules.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/node.h"

namespace cs {

/// The order in which the scheduler counts a node's cards.
enum class CardOrder { Unknown, Bus, DeviceFile };

/// From GPU_ORDER: "pci" or "device".
CardOrder card_order_named(std::string_view name);

/// What a measurement tells of the card or the MIG slice that it is of.
struct Device {
  // The card's place among those of its node, from 0.
  std::optional<int64_t> bus_place;
  std::optional<int64_t> file_place;
  /// It is a card that the scheduler gives out only as slices.
  bool is_sliced = false;
  /// For a slice, the id of its GPU instance.
  std::optional<int64_t> slice;
  /// For a slice, such as "3g.40gb". It may be empty.
  std::string profile;
};

/// The scheduler's number for each item of a list. It is empty where that cannot be told.
using CardNumbers = std::vector<std::optional<int64_t>>;

/// The devices are those of one node, which is null where the scheduler's view of it is not known.
CardNumbers number_devices(const std::vector<Device>& devices, CardOrder order, const Node* node);

/// A card as its driver lists it, whoever may use it.
struct InstalledCard {
  /// As `bus_address` gives it.
  std::string bus;
  /// The number in its device file's name.
  int64_t minor = 0;
  std::string uuid;
  bool is_sliced = false;
};

/// "00000000:3B:00.0" as the kernel writes it, "0000:3b:00.0". These sort in the order of the bus.
std::string bus_address(std::string_view text);

struct CardRules {
  CardOrder order = CardOrder::Unknown;
  /// Of the cards that the scheduler gives out. Empty where it gives out all.
  std::vector<int64_t> minors;
};

/// The cards are all that the node has, in the order of the bus.
CardNumbers number_installed_cards(const std::vector<InstalledCard>& cards, const CardRules& rules,
                                   const Node* node);

}  // namespace cs
