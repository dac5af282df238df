#include "cluster_status/telemetry/nvidia.h"

#include "cluster_status/text/lists.h"

namespace cs::telemetry {
namespace {

std::optional<Int> measurement(View cell) { return to_count(before(trim(cell), ' ')); }

// Without ConstrainDevices a step sees every card of the node, other people's too.
std::vector<Card> own_cards(std::vector<Card> cards, View id_list, bool sliced) {
  const Strings ids = split_list(id_list, '+');
  if (sliced || contains(id_list, "MIG")) return cards.size() == 1 && !ids.empty() ? cards : std::vector<Card>();
  if (cards.size() > ids.size()) {
    std::erase_if(cards, [&](const Card& card) { return !has(ids, std::to_string(card.index)); });
  } else if (cards.size() == ids.size()) {
    for (size_t i = 0; i < cards.size(); ++i) cards[i].index = to_count(ids[i]).value_or(cards[i].index);
  }
  return cards;
}

}  // namespace

std::optional<Card> read_card(View row) {
  const auto cells = split(row, ',');
  const size_t count = cells.size();
  const auto index = count < 5 ? std::nullopt : to_count(trim(cells[0]));
  if (!index) return std::nullopt;
  const View name = trim(View(cells[1].data(), static_cast<size_t>(cells[count - 3].data() - cells[1].data() - 1)));
  Card card{"",
            *index,
            std::string(name.starts_with('[') ? "" : name),
            measurement(cells[count - 3]),
            measurement(cells[count - 2]),
            measurement(cells[count - 1])};
  if (card.util > 100) card.util.reset();
  return card;
}

void add_node_cards(View text, Int measured_at, Snapshot& snapshot) {
  std::map<View, std::vector<Card>> by_node;
  while (!text.empty()) {
    View row = take_line(text);
    const View node = trim(take(row, ','));
    auto card = read_card(row);
    if (!card) continue;
    card->node = node;
    card->measured_at = measured_at;
    by_node[node].push_back(std::move(*card));
  }
  for (size_t i = 0; !by_node.empty() && i < snapshot.nodes.size(); ++i) {
    if (const auto found = by_node.find(snapshot.nodes[i].name); found != by_node.end())
      snapshot.nodes[i].gpus = std::move(found->second);
  }
}

void add_job_cards(View text, Int measured_at, Snapshot& snapshot) {
  std::map<View, std::vector<Card>> by_step;
  while (!text.empty()) {
    View row = take_line(text);
    const View step = trim(take(row, ','));
    if (auto card = read_card(row)) by_step[step].push_back(std::move(*card));
  }
  for (auto& [step, cards] : by_step) {
    View ids = step;
    const View id = take(ids, '@');
    const View node_name = take(ids, '@');
    auto job = std::find_if(snapshot.jobs.begin(), snapshot.jobs.end(), [&](const Job& each) { return each.id == id; });
    if (job == snapshot.jobs.end())
      job =
          std::find_if(snapshot.jobs.begin(), snapshot.jobs.end(), [&](const Job& each) { return each.number == id; });
    if (job == snapshot.jobs.end() || job->state != JobState::Running) continue;
    const Strings hosts = node_name.empty() ? expand_hosts(job->nodes) : Strings{std::string(node_name)};
    const Node* node = named(snapshot.nodes, node_name);
    // On a node with MIG slices, Slurm numbers the slices and nvidia-smi the cards.
    const bool sliced = node != nullptr && any(node->gpu_groups, [](const GpuGroup& group) { return group.mig; }) &&
                        cards.size() != split_list(ids, '+').size();
    for (auto& card : contains(step, "@") ? own_cards(std::move(cards), ids, sliced) : cards) {
      card.node = hosts.size() == 1 ? hosts[0] : "";
      card.measured_at = measured_at;
      job->gpus.push_back(std::move(card));
    }
  }
}

}  // namespace cs::telemetry
