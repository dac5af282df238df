#include "cluster_status/gpu/nvidia_smi.h"

#include <cstdint>

#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs::gpu {
namespace {

// A unit may follow the number.
std::optional<int64_t> read_measurement(std::string_view cell) {
  return parse_count(before(trim(cell), ' '));
}

// A card's part of the report begins with "GPU" and its address on the bus.
bool begins_a_card(const std::vector<std::string>& words) {
  return words.size() == 2 && words.front() == "GPU" && contains(words.back(), ':');
}

// One for each card.
std::vector<std::optional<int64_t>> read_means(std::string_view report) {
  std::vector<std::optional<int64_t>> means;
  bool is_in_gpu_samples = false;
  for (const std::string_view line : split_lines(report)) {
    const std::vector<std::string> words = split_words(line);
    if (begins_a_card(words)) {
      means.emplace_back();
      is_in_gpu_samples = false;
    } else if (trim(line).ends_with("Samples")) {
      is_in_gpu_samples = words.front() == "GPU";
    } else if (is_in_gpu_samples && !means.empty() && trim(line).starts_with("Avg")) {
      means.back() = read_measurement(after_last(line, ':'));
    }
  }
  return means;
}

}  // namespace

std::optional<Card> read_card(std::string_view row) {
  const auto cells = split(row, ',');
  if (cells.size() < 5) return std::nullopt;
  const auto index = parse_count(trim(cells.front()));
  if (!index) return std::nullopt;

  // The name may hold commas, so the figures are counted from the end.
  const size_t figures_at = cells.size() - 3;
  Card card{.index = *index,
            .mem_used = read_measurement(cells[figures_at]),
            .mem_total = read_measurement(cells[figures_at + 1]),
            .util = read_measurement(cells[figures_at + 2])};
  const std::string_view name = trim(text_from_to(cells[1], cells[figures_at - 1]));
  if (!name.starts_with('[')) {
    card.name = name;
  }
  if (card.util > 100) {
    card.util.reset();
  }
  return card;
}

void use_mean_utilisation(std::string_view report, const std::vector<Card*>& cards) {
  const std::vector<std::optional<int64_t>> means = read_means(report);
  // Only their order ties the two lists together.
  if (means.size() != cards.size()) return;
  for (size_t i = 0; i < cards.size(); ++i) {
    if (means[i] && means[i] <= 100) {
      cards[i]->util = means[i];
    }
  }
}

std::vector<std::string> buses_in_report(std::string_view report) {
  std::vector<std::string> buses;
  for (const std::string_view line : split_lines(report)) {
    if (const std::vector<std::string> words = split_words(line); begins_a_card(words)) {
      buses.push_back(bus_address(words.back()));
    }
  }
  return buses;
}

void number_by_index(std::vector<Card>& cards, CardOrder order, const Node* node) {
  const bool has_slices = node != nullptr && node->has_mig_slices();
  std::vector<Device> devices;
  devices.reserve(cards.size());
  for (const Card& card : cards) {
    // A card that is cut into slices has no utilisation.
    devices.push_back({.bus_place = card.index, .is_sliced = has_slices && !card.util});
  }
  const CardNumbers numbers = number_devices(devices, order, node);
  for (size_t i = 0; i < cards.size(); ++i) {
    cards[i].number = numbers[i];
  }
}

}  // namespace cs::gpu
