#include "cluster_status/model/heat_map.h"

#include <limits>
#include <set>

#include "cluster_status/text/format.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/time.h"

namespace cs {
namespace {

constexpr Int kRecent = 15 * kMinute;
constexpr Int kLatest = 5 * kMinute;
constexpr Int kMostStretches = 16;

std::vector<std::pair<std::string, Int>> chosen_nodes(const Snapshot& snapshot, const NodeChoice& choice) {
  std::vector<std::pair<std::string, Int>> nodes;
  const std::string listed = join(split_words(choice.listed), ",");
  for (View rest = listed; !rest.empty();) {
    View count = take_item(rest);
    const View hosts = take(count, ':');
    if (!count.empty() && to_count(count).value_or(9999) > 1024)
      wrong_call("HEATMAP_NODES: \"{}\" is not a number of GPUs", count);
    for (auto& name : expand_hosts(hosts)) nodes.emplace_back(std::move(name), to_count(count).value_or(-1));
  }
  if (!nodes.empty() && !choice.scan_more) return nodes;
  for (const auto& node : snapshot.nodes) {
    if (!node.gpu_groups.empty()) nodes.emplace_back(node.name, -1);
  }
  for (const auto& [name, count] : choice.known) nodes.emplace_back(before(name, '.'), -1);
  return nodes;
}

void assign_jobs(std::vector<HeatNode>& nodes, const Snapshot& snapshot) {
  std::map<View, HeatNode*> by_name;
  for (auto& node : nodes) by_name[node.name] = &node;
  const auto square_at = [&](View node, Int index) {
    return by_name.contains(node) && index < count_of(by_name[node]->squares)
               ? &by_name[node]->squares[static_cast<size_t>(index)]
               : nullptr;
  };
  for (const auto& job : snapshot.all_jobs) {
    for (const auto& card : job.held) {
      Square* square = square_at(card.node, card.index);
      if (square == nullptr || job.state == JobState::Pending ||
          (square->job != nullptr && square->job->state == JobState::Running))
        continue;
      // The jobs are read less often than the nodes, and one may have ended since.
      const Node* node = by_name[card.node]->node;
      if (node != nullptr && node->gpu_used() == 0 && !node->completing && job.state != JobState::Suspended) continue;
      square->job = &job;
      square->held = true;
    }
    for (const auto& card : job.gpus) {
      if (Square* square = square_at(card.node, card.index); square != nullptr && card.util) square->last = *card.util;
    }
  }
  for (const auto& job : snapshot.jobs) {
    for (const auto& card : job.gpus) {
      if (Square* square = square_at(card.node, card.index); square != nullptr && card.util) square->last = *card.util;
    }
  }
  for (auto& entry : nodes) {
    if (entry.node == nullptr) continue;
    for (const auto& card : entry.node->gpus) {
      if (Square* square = square_at(entry.name, card.index); square != nullptr && card.util) square->last = *card.util;
    }
    Int unexplained = entry.node->gpu_used() - std::count_if(entry.squares.begin(), entry.squares.end(),
                                                             [](const Square& square) { return square.held; });
    for (auto& square : entry.squares) square.held = square.held || (square.managed && unexplained-- > 0);
  }
}

}  // namespace

std::vector<HeatNode> lay_out_cards(const Snapshot& snapshot, const NodeChoice& choice) {
  std::map<View, const Node*> in_slurm;
  for (const auto& node : snapshot.nodes) in_slurm[node.name] = &node;
  std::map<View, Int> measured;
  for (const auto& [name, count] : choice.known) measured[name] = measured[before(name, '.')] = count;
  const Strings skipped = expand_hosts(join(split_words(choice.skipped), ","));
  std::set<std::string> taken(skipped.begin(), skipped.end());
  std::vector<HeatNode> nodes;
  for (const auto& [name, count] : chosen_nodes(snapshot, choice)) {
    if (!taken.insert(name).second) continue;
    HeatNode entry{name, in_slurm[name], {}};
    const Int managed = entry.node == nullptr ? 0 : entry.node->gpu_total();
    for (Int index = 0; index < (count >= 0 ? count : std::max(managed, measured[name])); ++index)
      entry.squares.push_back({index, index < managed});
    if (!entry.squares.empty()) nodes.push_back(std::move(entry));
  }
  const auto weight = [](const HeatNode& entry) {
    return entry.node == nullptr ? std::numeric_limits<Int>::max() : entry.node->weight;
  };
  if (choice.by_weight)
    std::stable_sort(nodes.begin(), nodes.end(),
                     [&](const HeatNode& a, const HeatNode& b) { return weight(a) < weight(b); });
  assign_jobs(nodes, snapshot);
  return nodes;
}

void add_use(std::vector<HeatNode>& nodes, const UseSource& source, const Averaging& averaging, Int now, Int skew) {
  std::vector<UseWindow> windows;
  std::vector<std::optional<double>*> targets;
  for (auto& node : nodes) {
    for (auto& square : node.squares) {
      const auto ask = [&](std::optional<double>& target, Int from, Int to, bool latest, Int job) {
        if (target) return;
        windows.push_back({node.name, square.index, from, to, latest, job});
        targets.push_back(&target);
      };
      ask(square.last, now - kLatest, now, true, 0);
      ask(square.recent, now - kRecent, now, false, 0);
      if (square.job == nullptr || !square.job->start) continue;
      const Int start = std::min(*square.job->start + skew, now) - 1;
      const Int stretches =
          averaging.fast ? 1 : std::min(kMostStretches, (now - start + averaging.range - 1) / averaging.range);
      for (Int back = stretches - 1; back >= 0; --back) {
        const Int to = now - back * averaging.range;
        ask(square.mean, !averaging.fast && back == stretches - 1 ? start : std::max(start, to - averaging.range), to,
            false, to_int(square.job->number).value_or(0));
      }
    }
  }
  if (windows.empty()) return;
  const auto answers = source(windows);
  const double older = static_cast<double>(averaging.weight) / 100;
  for (size_t i = 0; i < answers.size(); ++i) {
    if (answers[i]) *targets[i] = *targets[i] ? older * **targets[i] + (1 - older) * *answers[i] : *answers[i];
  }
}

}  // namespace cs
