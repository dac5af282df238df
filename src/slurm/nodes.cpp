#include "nodes.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "cluster_status/model/node.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "fields.h"
#include "node_gres.h"
#include "node_state.h"

namespace cs::slurm {
namespace {

/// The values that we read. One whose `data()` is null has not been seen yet.
struct NodeText {
  std::string_view name;
  std::string_view state;
  std::string_view reason;
  std::string_view active_features;
  std::string_view features;
  std::string_view owner;
  std::string_view label;
  std::string_view partitions;
  std::string_view cpu_used;
  std::string_view cpu_total;
  std::string_view cpu_usable;
  std::string_view threads_per_core;
  std::string_view sockets;
  std::string_view mem_total;
  std::string_view mem_allocated;
  std::string_view mem_free;
  std::string_view mem_set_aside;
  std::string_view weight;
  GresText gres;
};

// Null for a key that we do not read. This runs for every word of every node, which is why it is
// not a table: the compiler turns each comparison into one or two instructions.
std::string_view* field_for_key(NodeText& node, std::string_view key) {
  if (key == "NodeName") return &node.name;
  if (key == "State") return &node.state;
  if (key == "Partitions") return &node.partitions;
  if (key == "ActiveFeatures") return &node.active_features;
  if (key == "Features") return &node.features;
  if (key == "Owner") return &node.owner;
  if (key == "MCS_label") return &node.label;
  if (key == "Weight") return &node.weight;
  if (key == "CPUAlloc") return &node.cpu_used;
  if (key == "CPUTot") return &node.cpu_total;
  if (key == "CPUEfctv") return &node.cpu_usable;
  if (key == "ThreadsPerCore") return &node.threads_per_core;
  if (key == "Sockets") return &node.sockets;
  if (key == "RealMemory") return &node.mem_total;
  if (key == "AllocMem") return &node.mem_allocated;
  if (key == "FreeMem") return &node.mem_free;
  if (key == "MemSpecLimit") return &node.mem_set_aside;
  if (key == "Gres") return &node.gres.installed;
  if (key == "GresUsed") return &node.gres.used;
  if (key == "CfgTRES") return &node.gres.configured_tres;
  if (key == "AllocTRES") return &node.gres.allocated_tres;
  return nullptr;
}

std::string_view reason_at_start_of(std::string_view rest) {
  for (const std::string_view next_key :
       {" Comment=", " Extra=", " InstanceId=", " ReservationName=", " TLSCertLastRenewal="}) {
    rest = rest.substr(0, rest.find(next_key));
  }
  return trim(rest);
}

// Reads up to the first free text, in which anything may look like a key. Returns whether there was
// such text. It is flattened because GCC otherwise makes a call of each comparison of a key.
[[gnu::flatten]] bool read_node_line(std::string_view line, NodeText& node) {
  while (!line.empty()) {
    take_while(line, is_space);
    const std::string_view key = take_while(line, [](char c) { return c != '=' && c != ' '; });
    if (!consume_prefix(line, "=") || key.empty()) continue;

    if (key == "Reason" || key == "Comment" || key == "Extra") {
      if (key == "Reason" && node.reason.empty()) {
        node.reason = reason_at_start_of(line);
      }
      return true;
    }
    const std::string_view value = take_until(line, ' ');
    std::string_view* field = field_for_key(node, key);
    if (field != nullptr && field->data() == nullptr) {
      *field = value;
    }
  }
  return false;
}

// A line break in a comment is printed raw, so a line there may begin like a node.
bool starts_node(std::string_view line, std::string_view rest, bool in_comment) {
  if (!line.starts_with("NodeName=")) return false;
  if (!in_comment || contains_any(line, {" CPUTot=", " CoresPerSocket="})) return true;
  return rest.starts_with(' ') && contains(before(rest, '\n'), " CPUTot=");
}

class NodeAdder {
 public:
  explicit NodeAdder(Snapshot& snapshot) : snapshot_(snapshot) {}

  void add(const NodeText& text) {
    if (text.name.empty() || text.state.empty()) return;
    Node& node = snapshot_.nodes.emplace_back();
    node.name = text.name;
    node.reason_text = text.reason;
    node.features = unless_null(first_non_empty({text.active_features, text.features}));
    node.owner = before(unless_null(text.owner), '(');
    node.label = unless_null(text.label);
    node.weight = parse_int(text.weight).value_or(1);

    node.cpu_total = parse_count(text.cpu_total).value_or(0);
    node.cpu_used = parse_count(text.cpu_used).value_or(0);
    node.cpu_usable = parse_count(text.cpu_usable).value_or(node.cpu_total);
    node.threads_per_core = std::max<int64_t>(1, parse_count(text.threads_per_core).value_or(1));

    node.sockets = std::max<int64_t>(1, parse_count(text.sockets).value_or(1));

    node.mem_total = parse_count(text.mem_total).value_or(0);
    node.mem_allocated = parse_count(text.mem_allocated).value_or(0);
    node.mem_set_aside = parse_count(text.mem_set_aside).value_or(0);
    node.mem_free = parse_count(text.mem_free);

    read_node_state(text.state, node);
    node.busy = node.busy || node.cpu_used > 0;
    read_node_gres(text.gres, node);
    node.partitions = partition_indices(unless_null(text.partitions));
  }

 private:
  static constexpr size_t kMostPartitionsOfANode = 1000;

  // Neighbours mostly have the same list, so the last answer is kept.
  const std::vector<size_t>& partition_indices(std::string_view list) {
    if (list == last_list_) return last_indices_;
    last_list_ = list;
    last_indices_.clear();
    while (!list.empty() && last_indices_.size() < kMostPartitionsOfANode) {
      const std::string_view name = take_until(list, ',');
      if (name.empty()) continue;
      const auto [entry, is_new] = index_by_name_.emplace(name, snapshot_.partitions.size());
      if (is_new) {
        snapshot_.partitions.push_back({.name = std::string(name)});
      }
      if (!contains(last_indices_, entry->second)) {
        last_indices_.push_back(entry->second);
      }
    }
    return last_indices_;
  }

  Snapshot& snapshot_;
  std::unordered_map<std::string_view, size_t> index_by_name_;
  std::string_view last_list_;
  std::vector<size_t> last_indices_;
};

}  // namespace

void read_nodes(std::string_view text, Snapshot& snapshot) {
  constexpr size_t kLeastBytesOfANode = 400;
  snapshot.nodes.reserve(text.size() / kLeastBytesOfANode);

  NodeAdder adder(snapshot);
  NodeText node;
  bool in_comment = false;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (starts_node(line, text, in_comment)) {
      adder.add(node);
      node = {};
    } else if (in_comment || node.name.empty() || !line.starts_with(' ')) {
      continue;
    }
    const bool has_free_text = read_node_line(line, node);
    // Only these two can go on in the next line. Slurm flattens a reason.
    in_comment = has_free_text && contains_any(line, {" Comment=", " Extra="});
  }
  adder.add(node);
}

}  // namespace cs::slurm
