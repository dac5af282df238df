#include "cluster_status/gpu/probe_output.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/gpu/nvidia_smi.h"
#include "cluster_status/model/node.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs::gpu {
namespace {

constexpr size_t kMostInstalledCards = 256;

struct Probe {
  std::vector<Card> cards;
  /// In the order of the bus. Empty where the driver does not tell.
  std::vector<InstalledCard> installed;
  /// All other lines.
  std::string report;
};

// "card BUS MINOR [sliced]"
std::optional<InstalledCard> read_installed_card(std::string_view line) {
  if (take_word(line) != "card") return std::nullopt;
  const std::string_view bus = take_word(line);
  const auto minor = parse_count(take_word(line));
  if (!minor) return std::nullopt;
  return InstalledCard{
      .bus = bus_address(bus), .minor = *minor, .is_sliced = take_word(line) == "sliced"};
}

std::map<std::string_view, Probe> probes_by_first_cell(std::string_view text,
                                                       sys_seconds measured_at) {
  std::map<std::string_view, Probe> probes;
  for (std::string_view row : split_lines(text)) {
    Probe& probe = probes[trim(take_until(row, ','))];
    if (auto card = read_card(row)) {
      card->measured_at = measured_at;
      probe.cards.push_back(std::move(*card));
    } else if (auto installed = read_installed_card(row);
               installed && probe.installed.size() < kMostInstalledCards) {
      probe.installed.push_back(std::move(*installed));
    } else {
      probe.report.append(row).push_back('\n');
    }
  }
  for (auto& [key, probe] : probes) {
    std::vector<Card*> listed;
    listed.reserve(probe.cards.size());
    for (Card& card : probe.cards) {
      listed.push_back(&card);
    }
    use_mean_utilisation(probe.report, listed);
    std::ranges::sort(probe.installed, {}, &InstalledCard::bus);
  }
  return probes;
}

// nvidia-smi counts only the cards that it may see, so even a node's probe, which may have landed
// in a job, goes by their addresses.
void number_by_address(Probe& probe, CardOrder order, const Node* node) {
  std::vector<std::string> buses = buses_in_report(probe.report);
  if (buses.size() != probe.cards.size()) {
    if (probe.installed.size() != probe.cards.size()) return;
    buses.clear();
    for (const InstalledCard& card : probe.installed) {
      buses.push_back(card.bus);
    }
  }
  const bool counts_whole_cards = node != nullptr && !node->has_mig_slices();
  // In a container, the driver may also list the host's other cards.
  if (counts_whole_cards && count_of(buses) == node->gpu_total()) {
    std::erase_if(probe.installed,
                  [&](const InstalledCard& card) { return !contains(buses, card.bus); });
  }
  // A card that has fallen off the bus moves all after it up.
  const bool one_is_missing = counts_whole_cards && count_of(probe.installed) < node->gpu_total();

  const CardNumbers numbers = number_installed_cards(probe.installed, {.order = order}, node);
  for (size_t i = 0; i < buses.size(); ++i) {
    const auto found = std::ranges::find(probe.installed, buses[i], &InstalledCard::bus);
    if (found == probe.installed.end()) continue;
    Card& card = probe.cards[i];
    card.index = found - probe.installed.begin();
    if (!one_is_missing) {
      card.number = numbers[static_cast<size_t>(card.index)];
    }
  }
}

void number_probed_cards(Probe& probe, CardOrder order, const Node* node) {
  if (probe.installed.empty()) {
    number_by_index(probe.cards, order, node);
  } else {
    number_by_address(probe, order, node);
  }
}

// The probe sees just the job's own cards, so only which of them is which can be in doubt.
void name_confined_cards(Probe& probe, const std::vector<std::string>& ids) {
  const auto is_granted = [&](const Card& card) {
    return card.number && contains(ids, std::to_string(*card.number));
  };
  const bool all_are_matched =
      !probe.installed.empty() && std::ranges::all_of(probe.cards, is_granted);
  const bool order_is_taken_on_trust = probe.installed.empty() || ids.size() == 1;
  for (size_t i = 0; i < ids.size(); ++i) {
    Card& card = probe.cards[i];
    const auto in_order = parse_count(ids[i]);
    if (!all_are_matched) {
      card.number = order_is_taken_on_trust ? in_order : std::nullopt;
    }
    card.index = card.number.value_or(in_order.value_or(card.index));
  }
}

// Unless the site confines jobs to their devices, a probe sees every card of the node, other
// people's too. Returns false where the job's cannot be told from those.
bool keep_granted_cards(Probe& probe, std::string_view id_list, const Node* node) {
  std::vector<Card>& cards = probe.cards;
  const std::vector<std::string> ids = split_list(id_list, '+');
  const bool may_be_slices =
      contains(id_list, "MIG") ||
      (node != nullptr && node->has_mig_slices() && cards.size() != ids.size());
  if (may_be_slices) {
    // The one card that it sees is the one that its slices are cut from.
    if (cards.size() == 1 && !ids.empty()) {
      cards.front().number.reset();
    } else {
      cards.clear();
    }
  } else if (cards.size() > ids.size()) {
    const bool all_are_numbered =
        std::ranges::all_of(cards, [](const Card& card) { return card.number.has_value(); });
    std::erase_if(cards, [&](const Card& card) {
      return !card.number || !contains(ids, std::to_string(*card.number));
    });
    if (cards.size() < ids.size() && !all_are_numbered) return false;
    for (Card& card : cards) {
      card.index = card.number.value_or(card.index);
    }
  } else if (cards.size() == ids.size()) {
    name_confined_cards(probe, ids);
  } else if (probe.installed.empty()) {
    // It sees some of its cards, counted from 0.
    for (Card& card : cards) {
      card.number.reset();
    }
  }
  return true;
}

Job* find_running_job(Snapshot& snapshot, std::string_view id) {
  auto job = std::ranges::find(snapshot.jobs, id, &Job::id);
  if (job == snapshot.jobs.end()) {
    job = std::ranges::find(snapshot.jobs, id, &Job::number);
  }
  if (job == snapshot.jobs.end() || job->state != JobState::Running) return nullptr;
  return &*job;
}

std::string only_node_of(const Job& job) {
  const std::vector<std::string> nodes = expand_hosts(job.nodes);
  return nodes.size() == 1 ? nodes.front() : "";
}

}  // namespace

void add_node_cards(std::string_view text, sys_seconds measured_at, CardOrder order,
                    Snapshot& snapshot) {
  auto probes = probes_by_first_cell(text, measured_at);
  if (probes.empty()) return;
  for (Node& node : snapshot.nodes) {
    Probe* probe = find_value(probes, node.name);
    if (probe == nullptr || probe->cards.empty()) continue;
    number_probed_cards(*probe, order, &node);
    node.gpus = std::move(probe->cards);
    std::ranges::stable_sort(node.gpus, {}, &Card::index);
    for (Card& card : node.gpus) {
      card.node = node.name;
    }
  }
}

void add_job_cards(std::string_view text, sys_seconds measured_at, CardOrder order,
                   Snapshot& snapshot) {
  for (auto& [first_cell, probe] : probes_by_first_cell(text, measured_at)) {
    std::string_view ids = first_cell;
    Job* job = find_running_job(snapshot, take_until(ids, '@'));
    const std::string_view given_node = take_until(ids, '@');
    if (job == nullptr) continue;

    const std::string name = given_node.empty() ? only_node_of(*job) : std::string(given_node);
    const Node* node = find_by_name(snapshot.nodes, name);
    number_probed_cards(probe, order, node);
    if (contains(first_cell, '@') && !keep_granted_cards(probe, ids, node)) {
      add_unique(snapshot.warnings,
                 fmt::format("Which cards of {} are yours cannot be told, so their use is not "
                             "shown; see GPU_ORDER",
                             name));
      continue;
    }
    for (Card& card : probe.cards) {
      card.node = name;
      job->gpus.push_back(std::move(card));
    }
  }
}

}  // namespace cs::gpu
