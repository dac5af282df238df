#include "cluster_status/gpu/nvidia_smi.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "cluster_status/model/node.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs::gpu {
namespace {

// A unit may follow the number.
std::optional<int64_t> read_measurement(std::string_view cell) {
  return parse_count(before(trim(cell), ' '));
}

// One for each card, whose part of the report begins with "GPU" and its address on the bus.
std::vector<std::optional<int64_t>> read_means(std::string_view report) {
  std::vector<std::optional<int64_t>> means;
  bool is_in_gpu_samples = false;
  for (const std::string_view line : split_lines(report)) {
    const std::vector<std::string> words = split_words(line);
    if (words.size() == 2 && words.front() == "GPU" && contains(words.back(), ':')) {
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

std::map<std::string_view, std::vector<Card>> cards_by_first_cell(std::string_view text,
                                                                  sys_seconds measured_at) {
  std::map<std::string_view, std::vector<Card>> groups;
  std::map<std::string_view, std::string> reports;
  for (std::string_view row : split_lines(text)) {
    const std::string_view key = trim(take_until(row, ','));
    if (auto card = read_card(row)) {
      card->measured_at = measured_at;
      groups[key].push_back(std::move(*card));
    } else {
      reports[key].append(row).push_back('\n');
    }
  }
  for (auto& [key, cards] : groups) {
    std::vector<Card*> listed;
    listed.reserve(cards.size());
    for (Card& card : cards) {
      listed.push_back(&card);
    }
    use_mean_utilisation(reports[key], listed);
  }
  return groups;
}

// Unless the site confines jobs to their devices, a probe sees every card of the node, other
// people's too.
std::vector<Card> only_granted_cards(std::vector<Card> cards, std::string_view id_list,
                                     const Node* node) {
  const std::vector<std::string> ids = split_list(id_list, '+');
  // On a node with MIG slices, the scheduler numbers the slices and nvidia-smi the cards.
  const bool ids_are_slices =
      contains(id_list, "MIG") ||
      (node != nullptr && node->has_mig_slices() && cards.size() != ids.size());
  if (ids_are_slices) {
    if (cards.size() != 1 || ids.empty()) {
      cards.clear();
    }
  } else if (cards.size() > ids.size()) {
    std::erase_if(cards,
                  [&](const Card& card) { return !contains(ids, std::to_string(card.index)); });
  } else if (cards.size() == ids.size()) {
    // A confined job's cards are numbered from 0.
    for (size_t i = 0; i < cards.size(); ++i) {
      cards[i].index = parse_count(ids[i]).value_or(cards[i].index);
    }
  }
  return cards;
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

void add_node_cards(std::string_view text, sys_seconds measured_at, Snapshot& snapshot) {
  auto cards_by_node = cards_by_first_cell(text, measured_at);
  if (cards_by_node.empty()) return;
  for (Node& node : snapshot.nodes) {
    std::vector<Card>* cards = find_value(cards_by_node, node.name);
    if (cards == nullptr) continue;
    node.gpus = std::move(*cards);
    for (Card& card : node.gpus) {
      card.node = node.name;
    }
  }
}

void add_job_cards(std::string_view text, sys_seconds measured_at, Snapshot& snapshot) {
  for (auto& [probe, cards] : cards_by_first_cell(text, measured_at)) {
    std::string_view ids = probe;
    Job* job = find_running_job(snapshot, take_until(ids, '@'));
    const std::string_view node_name = take_until(ids, '@');
    if (job == nullptr) continue;

    if (contains(probe, '@')) {
      cards = only_granted_cards(std::move(cards), ids, find_by_name(snapshot.nodes, node_name));
    }
    const std::string node = node_name.empty() ? only_node_of(*job) : std::string(node_name);
    for (Card& card : cards) {
      card.node = node;
      job->gpus.push_back(std::move(card));
    }
  }
}

}  // namespace cs::gpu
