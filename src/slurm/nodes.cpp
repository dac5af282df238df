#include <cstring>
#include <unordered_map>

#include "cluster_status/slurm/parse.h"
#include "fields.h"
#include "node_state.h"

namespace cs::slurm {
namespace {

// A view that points nowhere is a key not yet seen: the first of each wins.
struct NodeText {
  View name, state, reason, features, old_features, owner, label, partitions;
  View cpu_used, cpu_total, cpu_usable, threads, memory, allocated, free, set_aside, weight;
  GresText gres;
  /// Past Reason, Comment or Extra, whose text may look like keys.
  bool in_free_text = false;
};

View* slot_for(NodeText& node, View key) {
  const auto pick = [key](std::initializer_list<std::pair<View, View*>> slots) -> View* {
    for (const auto& [name, slot] : slots) {
      if (name == key) return slot;
    }
    return nullptr;
  };
  switch (key[0]) {
    case 'A':
      return pick({{"ActiveFeatures", &node.features},
                   {"AllocMem", &node.allocated},
                   {"AllocTRES", &node.gres.allocated_tres}});
    case 'C':
      return pick({{"CPUAlloc", &node.cpu_used},
                   {"CPUTot", &node.cpu_total},
                   {"CPUEfctv", &node.cpu_usable},
                   {"CfgTRES", &node.gres.configured_tres}});
    case 'F': return pick({{"FreeMem", &node.free}, {"Features", &node.old_features}});
    case 'G': return pick({{"Gres", &node.gres.installed}, {"GresUsed", &node.gres.used}});
    case 'M': return pick({{"MCS_label", &node.label}, {"MemSpecLimit", &node.set_aside}});
    case 'N': return pick({{"NodeName", &node.name}});
    case 'O': return pick({{"Owner", &node.owner}});
    case 'P': return pick({{"Partitions", &node.partitions}});
    case 'R': return pick({{"RealMemory", &node.memory}});
    case 'S': return pick({{"State", &node.state}});
    case 'T': return pick({{"ThreadsPerCore", &node.threads}});
    case 'W': return pick({{"Weight", &node.weight}});
    default: return nullptr;
  }
}

View reason_in(View rest) {
  for (const View next : {" Comment=", " Extra=", " InstanceId=", " ReservationName=", " TLSCertLastRenewal="})
    rest = rest.substr(0, rest.find(next));
  return trim(rest);
}

void read_line(View line, NodeText& node) {
  while (!line.empty()) {
    if (is_space(line[0])) {
      line.remove_prefix(1);
      continue;
    }
    size_t equals = 0;
    while (equals < line.size() && line[equals] != '=' && line[equals] != ' ') ++equals;
    const View key = line.substr(0, equals);
    line.remove_prefix(equals);
    if (!skip(line, "=") || key.empty()) continue;
    if (key == "Reason" || key == "Comment" || key == "Extra") {
      if (key == "Reason" && node.reason.empty()) node.reason = reason_in(line);
      node.in_free_text = true;
      return;
    }
    const View value = take(line, ' ');
    if (View* slot = slot_for(node, key); slot != nullptr && slot->data() == nullptr) *slot = value;
  }
}

class NodeReader {
 public:
  explicit NodeReader(Snapshot& snapshot) : snapshot_(snapshot) {}

  void add(const NodeText& text) {
    if (text.name.empty() || text.state.empty()) return;
    Node& node = snapshot_.nodes.emplace_back();
    node.name = text.name;
    node.reason = text.reason;
    node.features = unless_null(text.features.empty() ? text.old_features : text.features);
    node.owner = before(unless_null(text.owner), '(');
    node.label = unless_null(text.label);
    node.cpu_total = to_count(text.cpu_total).value_or(0);
    node.cpu_used = to_count(text.cpu_used).value_or(0);
    node.cpu_usable = to_count(text.cpu_usable).value_or(node.cpu_total);
    node.threads_per_core = std::max<Int>(1, to_count(text.threads).value_or(1));
    node.mem_total = to_count(text.memory).value_or(0);
    node.mem_allocated = to_count(text.allocated).value_or(0);
    node.mem_set_aside = to_count(text.set_aside).value_or(0);
    node.mem_free = to_count(text.free);
    node.weight = to_int(text.weight).value_or(1);
    read_node_state(text.state, node);
    read_node_gres(text.gres, node);
    node.partitions = partitions(unless_null(text.partitions));
  }

 private:
  // Neighbours mostly have the same list.
  const std::vector<size_t>& partitions(View list) {
    if (list == last_list_) return last_indices_;
    last_list_ = list;
    last_indices_.clear();
    while (!list.empty() && last_indices_.size() < 1000) {
      const View name = take(list, ',');
      if (name.empty()) continue;
      const auto [entry, added] = indices_.emplace(name, snapshot_.partitions.size());
      if (added) snapshot_.partitions.emplace_back().name = name;
      if (!has(last_indices_, entry->second)) last_indices_.push_back(entry->second);
    }
    return last_indices_;
  }

  Snapshot& snapshot_;
  std::unordered_map<View, size_t> indices_;
  View last_list_;
  std::vector<size_t> last_indices_;
};

// A line break in a Comment is printed raw, so a line there may start like a node.
bool starts_node(View line, View rest, const NodeText& current) {
  if (!line.starts_with("NodeName=")) return false;
  return !current.in_free_text || contains(line, " CPUTot=") || contains(line, " CoresPerSocket=") ||
         (rest.starts_with(' ') && contains(before(rest, '\n'), " CPUTot="));
}

}  // namespace

void read_nodes(View text, Snapshot& snapshot) {
  snapshot.nodes.reserve(text.size() / 400);
  NodeReader reader(snapshot);
  NodeText node;
  bool commented = false;
  while (!text.empty()) {
    View line = take_line(text);
    // Only Comment and Extra can hold a line break; Slurm flattens a Reason.
    node.in_free_text = commented;
    if (starts_node(line, text, node)) {
      reader.add(node);
      node = {};
    } else if (commented || (node.name.empty() || !line.starts_with(' '))) {
      continue;
    }
    read_line(line, node);
    commented = node.in_free_text && (contains(line, " Comment=") || contains(line, " Extra="));
  }
  reader.add(node);
}

}  // namespace cs::slurm
