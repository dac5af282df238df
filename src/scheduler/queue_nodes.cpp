#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/node.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/scheduler/snapshot_parts.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs::scheduler {
namespace {

/// Names of hosts, of which one that ends in * stands for all that begin so.
class HostPatterns {
 public:
  explicit HostPatterns(std::string_view list) {
    for (std::string& name : expand_hosts(join(split_words(list), ","))) {
      if (name.ends_with('*')) {
        name.pop_back();
        beginnings_.push_back(std::move(name));
      } else {
        names_.push_back(std::move(name));
      }
    }
    std::ranges::sort(names_);
  }

  bool match(const std::string& host) const {
    return std::ranges::binary_search(names_, host) ||
           std::ranges::any_of(beginnings_,
                               [&](const std::string& start) { return host.starts_with(start); });
  }

 private:
  std::vector<std::string> names_;
  std::vector<std::string> beginnings_;
};

// Returns how many nodes the partition then has.
int64_t give_nodes_to(size_t partition, const HostPatterns& hosts, std::vector<Node>& nodes) {
  int64_t count = 0;
  for (Node& node : nodes) {
    std::erase(node.partitions, partition);
    if (hosts.match(node.name)) {
      node.partitions.insert(std::ranges::lower_bound(node.partitions, partition), partition);
      ++count;
    }
  }
  return count;
}

void apply_queue_nodes(std::string_view setting, Snapshot& snapshot) {
  const auto warn = [&](const std::string& text) {
    snapshot.warnings.push_back("QUEUE_NODES: " + text);
  };
  for (const std::string& entry : split_list(setting, ';')) {
    std::string_view hosts = entry;
    const std::string_view name = trim(take_until(hosts, '='));
    const Partition* partition = find_by_name(snapshot.partitions, name);
    if (!contains(entry, '=') || contains(hosts, '=')) {
      warn(fmt::format("\"{}\" is not QUEUE=HOSTS, as in gpu=a[1-4],b*;old=v1", excerpt(entry)));
    } else if (partition == nullptr) {
      warn(fmt::format("there is no queue {} that runs jobs", excerpt(name)));
    } else if (give_nodes_to(snapshot.index_of(*partition), HostPatterns(hosts), snapshot.nodes) ==
                   0 &&
               !trim(hosts).empty()) {
      warn(fmt::format("no node is named {}", excerpt(trim(hosts))));
    }
  }
}

void order_by_first_node(Snapshot& snapshot) {
  std::vector<std::optional<size_t>> new_places(snapshot.partitions.size());
  std::vector<Partition> ordered;
  for (Node& node : snapshot.nodes) {
    for (size_t& index : node.partitions) {
      std::optional<size_t>& place = new_places[index];
      if (!place) {
        place = ordered.size();
        ordered.push_back(std::move(snapshot.partitions[index]));
      }
      index = *place;
    }
  }
  for (size_t i = 0; i < new_places.size(); ++i) {
    if (!new_places[i]) {
      ordered.push_back(std::move(snapshot.partitions[i]));
      ordered.back().hidden = true;
    }
  }
  snapshot.partitions = std::move(ordered);
}

void warn_of_cards_in_no_partition(Snapshot& snapshot) {
  const auto is_left_out = [](const Node& node) {
    return node.has_gpus() && node.in_service && node.partitions.empty();
  };
  const auto first = std::ranges::find_if(snapshot.nodes, is_left_out);
  if (first == snapshot.nodes.end()) return;
  snapshot.warnings.push_back(fmt::format(
      "Not counted, since no queue is known to reach them: the GPUs of {}, such as {}. QUEUE_NODES "
      "can give a queue its nodes",
      format_count(std::ranges::count_if(snapshot.nodes, is_left_out), "node"),
      excerpt(first->name)));
}

}  // namespace

void settle_partitions(std::string_view queue_nodes, Snapshot& snapshot) {
  if (snapshot.nodes.empty()) return;
  if (snapshot.partitions.empty()) {
    snapshot.partitions.push_back({.name = kAnyPartition, .defaults = {.mem_per_task = 0}});
    give_nodes_to(0, HostPatterns("*"), snapshot.nodes);
    snapshot.warnings.emplace_back(
        "The queues are not known, so all nodes are shown together, and you may not have all of "
        "them");
    return;
  }
  apply_queue_nodes(queue_nodes, snapshot);
  order_by_first_node(snapshot);
  warn_of_cards_in_no_partition(snapshot);
}

}  // namespace cs::scheduler
