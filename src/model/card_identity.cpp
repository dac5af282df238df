#include "cluster_status/model/card_identity.h"

#include <algorithm>
#include <tuple>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs {
namespace {

std::optional<int64_t> place_of_card(const Device& device, CardOrder order) {
  if (order == CardOrder::Bus) return device.bus_place;
  if (order == CardOrder::DeviceFile) return device.file_place;
  // On most nodes the two orders are one, so a source that tells only one is believed.
  if (!device.file_place) return device.bus_place;
  if (!device.bus_place || device.bus_place == device.file_place) return device.file_place;
  return std::nullopt;
}

/// A whole card or a slice: something that the scheduler gives a number.
struct NumberedUnit {
  const Device* device = nullptr;
  /// In the list that was given.
  size_t position = 0;
  int64_t card_place = 0;
};

using UnitOrder = std::vector<NumberedUnit>;

bool may_be_of_group(const Device& device, const GpuGroup& group, const Node& node) {
  // A site need not give its slices a type.
  if (!node.has_mig_slices()) return true;
  if (!device.slice) return !group.mig;
  return group.mig && contains(group.type, device.profile);
}

// The scheduler lists the type of its number 0 first, and tells the type of each number in use.
bool agrees_with_scheduler(const UnitOrder& units, const Node& node) {
  if (!may_be_of_group(*units.front().device, node.gpu_groups.front(), node)) return false;
  for (const GpuGroup& group : node.gpu_groups) {
    for (const int64_t number : group.used_numbers) {
      if (number >= count_of(units) ||
          !may_be_of_group(*units[static_cast<size_t>(number)].device, group, node)) {
        return false;
      }
    }
  }
  return true;
}

// Slurm goes card by card, or takes the whole cards first where it has detected them itself. A
// number is certain where both ways give it, or where only one fits what else is known.
void number_every_unit(const UnitOrder& by_card, const Node& node, CardNumbers& numbers) {
  UnitOrder whole_first = by_card;
  std::stable_partition(whole_first.begin(), whole_first.end(),
                        [](const NumberedUnit& unit) { return !unit.device->slice; });
  std::vector<UnitOrder> possible{by_card, whole_first};
  std::erase_if(possible,
                [&](const UnitOrder& units) { return !agrees_with_scheduler(units, node); });
  if (possible.empty()) return;

  for (size_t number = 0; number < by_card.size(); ++number) {
    const size_t position = possible.front()[number].position;
    if (possible.back()[number].position == position) {
      numbers[position] = static_cast<int64_t>(number);
    }
  }
}

// Where the slices are not all listed, and so cannot be counted.
void number_whole_cards(UnitOrder units, const Node* node, CardNumbers& numbers) {
  std::erase_if(units, [](const NumberedUnit& unit) { return unit.device->slice.has_value(); });
  std::vector<int64_t> in_use;
  if (node != nullptr) {
    int64_t total = 0;
    for (const GpuGroup& group : node->gpu_groups) {
      if (group.mig) continue;
      total += group.total;
      append(in_use, group.used_numbers);
    }
    if (total != count_of(units)) return;
    std::ranges::sort(in_use);
  }

  for (size_t i = 0; i < units.size(); ++i) {
    const bool no_slice_comes_before = units[i].card_place == static_cast<int64_t>(i);
    if (in_use.size() == units.size()) {
      numbers[units[i].position] = in_use[i];
    } else if (no_slice_comes_before) {
      numbers[units[i].position] = units[i].card_place;
    }
  }
}

CardNumbers number_among_slices(const std::vector<Device>& devices, CardOrder order,
                                const Node* node) {
  CardNumbers numbers(devices.size());
  UnitOrder units;
  for (size_t i = 0; i < devices.size(); ++i) {
    if (devices[i].is_sliced) continue;
    const auto place = place_of_card(devices[i], order);
    if (!place) return numbers;
    units.push_back({.device = &devices[i], .position = i, .card_place = *place});
  }
  std::ranges::sort(units, {}, [](const NumberedUnit& unit) {
    return std::tuple(unit.card_place, unit.device->slice);
  });

  if (node != nullptr && !units.empty() && count_of(units) == node->gpu_total()) {
    number_every_unit(units, *node, numbers);
  } else {
    number_whole_cards(units, node, numbers);
  }
  return numbers;
}

}  // namespace

CardOrder card_order_named(std::string_view name) {
  if (name == "pci") return CardOrder::Bus;
  return name == "device" ? CardOrder::DeviceFile : CardOrder::Unknown;
}

CardNumbers number_devices(const std::vector<Device>& devices, CardOrder order, const Node* node) {
  const auto is_of_mig = [](const Device& device) { return device.is_sliced || device.slice; };
  if ((node != nullptr && node->has_mig_slices()) || std::ranges::any_of(devices, is_of_mig)) {
    return number_among_slices(devices, order, node);
  }
  CardNumbers numbers;
  numbers.reserve(devices.size());
  for (const Device& device : devices) {
    numbers.push_back(place_of_card(device, order));
  }
  return numbers;
}

std::string bus_address(std::string_view text) {
  constexpr size_t kLength = std::string_view("0000:00:00.0").size();
  while (text.size() > kLength && text.front() == '0') {
    text.remove_prefix(1);
  }
  return to_lower(text);
}

CardNumbers number_installed_cards(const std::vector<InstalledCard>& cards, const CardRules& rules,
                                   const Node* node) {
  std::vector<size_t> given_out;
  for (size_t i = 0; i < cards.size(); ++i) {
    if (rules.minors.empty() || contains(rules.minors, cards[i].minor)) {
      given_out.push_back(i);
    }
  }

  std::vector<Device> devices;
  for (const size_t i : given_out) {
    const auto has_lower_minor = [&](size_t other) { return cards[other].minor < cards[i].minor; };
    // A job that is not confined to its cards counts the others too.
    const size_t bus_place = rules.order == CardOrder::Bus ? devices.size() : i;
    devices.push_back({.bus_place = static_cast<int64_t>(bus_place),
                       .file_place = std::ranges::count_if(given_out, has_lower_minor),
                       .is_sliced = cards[i].is_sliced});
  }

  const CardNumbers of_given_out = number_devices(devices, rules.order, node);
  CardNumbers numbers(cards.size());
  for (size_t i = 0; i < given_out.size(); ++i) {
    numbers[given_out[i]] = of_given_out[i];
  }
  return numbers;
}

}  // namespace cs
