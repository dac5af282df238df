#include "squares.h"

#include <algorithm>
#include <limits>
#include <set>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/host_names.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs::heatmap {
namespace {

constexpr int64_t kMostCardsOnANode = 1024;
constexpr int64_t kMostSquares = 100'000;
// An older sample does not count as the last.
constexpr seconds kLatestWindow = 5min;
constexpr int64_t kMostStretches = 16;

struct ChosenNode {
  std::string name;
  /// Empty takes the count from the cluster.
  std::optional<int64_t> cards;
};

std::string with_commas(std::string_view list) { return join(split_words(list), ","); }

// As in "a[1-4],desk:2".
std::vector<ChosenNode> listed_nodes(std::string_view list) {
  const std::string items = with_commas(list);
  std::vector<ChosenNode> nodes;
  std::string_view rest = items;
  while (!rest.empty()) {
    std::string_view count = take_list_item(rest);
    const std::string_view hosts = take_until(count, ':');
    const auto cards = parse_count(count);
    if (!count.empty() && (!cards || *cards > kMostCardsOnANode)) {
      throw UsageError(fmt::format("HEATMAP_NODES: \"{}\" is not a number of GPUs up to {}", count,
                                   kMostCardsOnANode));
    }
    for (std::string& name : expand_hosts(hosts)) {
      nodes.push_back({.name = std::move(name), .cards = cards});
    }
    if (count_of(nodes) > kMostSquares) {
      throw UsageError(fmt::format("HEATMAP_NODES names more than {} nodes", kMostSquares));
    }
  }
  return nodes;
}

// A name may come more than once.
std::vector<ChosenNode> chosen_nodes(const Snapshot& snapshot, const Settings& settings,
                                     const MeasuredNodes& measured) {
  std::vector<ChosenNode> nodes = listed_nodes(settings.heatmap_nodes);
  if (!nodes.empty() && !settings.heatmap_scan_more) return nodes;
  for (const Node& node : snapshot.nodes) {
    if (node.has_gpus()) {
      nodes.push_back({.name = node.name});
    }
  }
  for (const auto& [name, count] : measured) {
    nodes.push_back({.name = name});
  }
  return nodes;
}

bool may_be_in_use(const Square& square, const Node& node) {
  return square.managed && (node.used_cards.empty() || contains(node.used_cards, square.index));
}

class SquareFinder {
 public:
  explicit SquareFinder(std::vector<MapNode>& nodes) {
    for (MapNode& node : nodes) {
      by_name_[node.name] = &node;
    }
  }

  void add_holder(const Job& job, const CardId& card) {
    Square* square = find(card.node, card.index);
    if (square == nullptr || job.state == JobState::Pending) return;
    // The jobs are read less often than the nodes, and this one may have ended since.
    const Node* node = by_name_.at(card.node)->node;
    const bool node_is_empty = node != nullptr && node->gpu_used() == 0 && !node->completing;
    if (node_is_empty && job.state != JobState::Suspended) return;
    square->held = true;
    if (square->job == nullptr) {
      square->job = &job;
      return;
    }
    square->other_jobs.push_back(&job);
    if (square->job->state != JobState::Running && job.state == JobState::Running) {
      std::swap(square->job, square->other_jobs.back());
    }
  }

  // The scheduler has taken its cards off the node's count, and no longer tells which they were.
  // Nobody else gets them until it is gone.
  void add_completing_job(const Job& job) {
    const std::vector<std::string> names = expand_hosts(job.nodes);
    const int64_t node_count =
        std::max({int64_t{1}, count_of(names), job.amount(resource::kNode).value_or(1)});
    const int64_t per_node = divide_rounding_up(job.amount(resource::kGpu).value_or(0), node_count);
    const auto is_free = [](const Square& square) { return square.managed && !square.held; };
    for (const std::string& name : names) {
      MapNode* const* entry = find_value(by_name_, name);
      if (entry == nullptr || (*entry)->node == nullptr || !(*entry)->node->completing) continue;
      const bool is_certain =
          std::ranges::count_if((*entry)->squares, is_free) <= per_node &&
          std::ranges::none_of((*entry)->squares, &Square::job_may_have_another);
      int64_t left = per_node;
      for (Square& square : (*entry)->squares) {
        if (!is_free(square) || left-- <= 0) continue;
        square.held = true;
        square.job = &job;
        square.job_may_have_another = !is_certain;
      }
    }
  }

  // It takes the first cards that may be in use and have no job yet.
  void add_holder_of_some(const Job& job, std::string_view node_name, int64_t count) {
    MapNode* const* entry = find_value(by_name_, node_name);
    if (entry == nullptr || (*entry)->node == nullptr) return;
    const Node& node = *(*entry)->node;
    int64_t unexplained = node.gpu_used() - std::ranges::count_if((*entry)->squares, &Square::held);
    for (Square& square : (*entry)->squares) {
      if (count == 0 || unexplained <= 0) break;
      if (square.held || !may_be_in_use(square, node)) continue;
      square.held = true;
      square.job = &job;
      square.job_may_have_another = true;
      --count;
      --unexplained;
    }
  }

  void add_measurements(const std::vector<Card>& cards) {
    for (const Card& card : cards) {
      Square* square = card.number ? find(card.node, *card.number) : nullptr;
      if (square != nullptr && card.util) {
        square->last = *card.util;
      }
    }
  }

 private:
  Square* find(std::string_view name, int64_t index) {
    const auto found = by_name_.find(name);
    if (found == by_name_.end() || index >= count_of(found->second->squares)) return nullptr;
    return &found->second->squares[static_cast<size_t>(index)];
  }

  std::map<std::string_view, MapNode*> by_name_;
};

// The node's count may have cards in use that no visible job explains.
void mark_hidden_holders(MapNode& entry) {
  int64_t unexplained =
      entry.node->gpu_used() - std::ranges::count_if(entry.squares, &Square::held);
  for (Square& square : entry.squares) {
    if (unexplained > 0 && !square.held && may_be_in_use(square, *entry.node)) {
      square.held = true;
      --unexplained;
    }
  }
}

void assign_jobs(std::vector<MapNode>& nodes, const Snapshot& snapshot) {
  SquareFinder finder(nodes);
  for (const Job& job : snapshot.all_jobs) {
    for (const CardId& card : job.held_cards) {
      finder.add_holder(job, card);
    }
    finder.add_measurements(job.gpus);
  }
  for (const Job& job : snapshot.all_jobs.empty() ? snapshot.jobs : snapshot.all_jobs) {
    for (const auto& [node, count] : job.cards_by_node) {
      finder.add_holder_of_some(job, node, count);
    }
  }
  for (const Job& job : snapshot.jobs) {
    finder.add_measurements(job.gpus);
  }
  for (MapNode& entry : nodes) {
    if (entry.node == nullptr) continue;
    finder.add_measurements(entry.node->gpus);
    mark_hidden_holders(entry);
  }
  for (const Job& job : snapshot.all_jobs) {
    if (job.state == JobState::Completing && job.held_cards.empty() && job.cards_by_node.empty()) {
      finder.add_completing_job(job);
    }
  }
}

// The stretches of a job's run that its mean is made of, the earliest first.
std::vector<history::UseWindow> job_windows(history::UseWindow window, sys_seconds job_start,
                                            const Averaging& averaging) {
  const sys_seconds now = window.to;
  // A window leaves out its first second.
  const sys_seconds start = std::min(job_start, now) - 1s;
  const int64_t to_cover_the_run =
      divide_rounding_up((now - start).count(), averaging.range.count());
  const int64_t count = averaging.fast ? 1 : std::min(kMostStretches, to_cover_the_run);

  std::vector<history::UseWindow> windows;
  for (int64_t back = count - 1; back >= 0; --back) {
    window.to = now - back * averaging.range;
    window.from = std::max(start, window.to - averaging.range);
    windows.push_back(window);
  }
  if (!averaging.fast) {
    windows.front().from = start;
  }
  return windows;
}

}  // namespace

std::vector<const Job*> Square::jobs() const {
  if (job == nullptr) return {};
  std::vector<const Job*> all{job};
  append(all, other_jobs);
  return all;
}

void count_measured_card(MeasuredNodes& nodes, const CardId& card) {
  constexpr int64_t kMostMeasuredCards = 64;
  int64_t& count = nodes[card.node];
  count = std::max(count, std::min(card.index + 1, kMostMeasuredCards));
}

std::vector<MapNode> lay_out_squares(const Snapshot& snapshot, const Settings& settings,
                                     const MeasuredNodes& measured) {
  std::map<std::string_view, const Node*> scheduled;
  for (const Node& node : snapshot.nodes) {
    scheduled[node.name] = &node;
  }

  const std::vector<std::string> skipped = expand_hosts(with_commas(settings.heatmap_skip));
  std::set<std::string> dealt_with(skipped.begin(), skipped.end());
  const std::vector<ChosenNode> chosen = chosen_nodes(snapshot, settings, measured);
  std::vector<MapNode> nodes;
  int64_t squares = 0;
  for (const auto& [name, cards] : chosen) {
    if (!dealt_with.insert(name).second) continue;
    MapNode entry{.name = name, .node = scheduled[name]};
    const int64_t managed = entry.node == nullptr ? 0 : entry.node->gpu_total();
    const std::string measured_name(entry.node == nullptr ? short_host(name) : name);
    const int64_t* known = find_value(measured, measured_name);
    const int64_t count = cards.value_or(std::max(managed, known == nullptr ? 0 : *known));
    squares += count;
    if (squares > kMostSquares) {
      throw UsageError(
          fmt::format("a map has {} GPUs at most; choose fewer with HEATMAP_NODES or HEATMAP_SKIP",
                      kMostSquares));
    }
    for (int64_t index = 0; index < count; ++index) {
      entry.squares.push_back({.index = index, .managed = index < managed});
    }
    if (count > 0) {
      nodes.push_back(std::move(entry));
    }
  }

  if (settings.heatmap_sort_by_weight) {
    std::ranges::stable_sort(nodes, {}, [](const MapNode& entry) {
      return entry.node == nullptr ? std::numeric_limits<int64_t>::max() : entry.node->weight;
    });
  }
  assign_jobs(nodes, snapshot);
  return nodes;
}

void add_utilisation(std::vector<MapNode>& nodes, const history::UseSource& source,
                     const Averaging& averaging, sys_seconds now, seconds skew) {
  std::vector<history::UseWindow> windows;
  std::vector<std::optional<double>*> targets;
  const auto ask = [&](std::optional<double>& target, const history::UseWindow& window) {
    if (target) return;
    windows.push_back(window);
    targets.push_back(&target);
  };
  for (MapNode& node : nodes) {
    for (Square& square : node.squares) {
      ask(square.last, {.node = node.name,
                        .gpu = square.index,
                        .from = now - kLatestWindow,
                        .to = now,
                        .latest = true});
      ask(square.recent,
          {.node = node.name, .gpu = square.index, .from = now - kRecentWindow, .to = now});
      if (square.job == nullptr || !square.job->start || square.job_may_have_another) continue;
      const history::UseWindow until_now{
          .node = node.name,
          .gpu = square.index,
          .to = now,
          .job = square.other_jobs.empty() ? parse_int(square.job->number).value_or(0) : 0};
      for (const history::UseWindow& window :
           job_windows(until_now, *square.job->start + skew, averaging)) {
        ask(square.mean, window);
      }
    }
  }
  if (windows.empty()) return;

  const history::UseAnswers answers = source(windows);
  const double earlier_share = static_cast<double>(averaging.earlier_weight) / 100;
  for (size_t i = 0; i < answers.size(); ++i) {
    if (!answers[i]) continue;
    std::optional<double>& target = *targets[i];
    if (target) {
      target = earlier_share * *target + (1 - earlier_share) * *answers[i];
    } else {
      target = answers[i];
    }
  }
}

}  // namespace cs::heatmap
