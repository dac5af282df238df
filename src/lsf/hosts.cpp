#include "hosts.h"

#include <algorithm>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include <fmt/format.h>

#include "cluster_status/model/listed_jobs.h"
#include "cluster_status/model/node.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "gpu_names.h"
#include "table.h"

namespace cs::lsf {
namespace {

constexpr std::string_view kHostColumn = "HOST_NAME";

// What keeps new jobs off a host that is in service.
std::optional<BlockCause> block_in(std::string_view status) {
  if (status == "closed_full") return BlockCause::NoCpu;
  if (equals_any(status, {"closed_excl", "closed_cu_excl"})) return BlockCause::Exclusive;
  if (equals_any(status, {"closed_busy", "closed_wind", "closed"})) return BlockCause::Closed;
  return std::nullopt;
}

Node host_in_row(const Table& table) {
  const auto count = [&](std::string_view column) {
    return parse_count(table.cell(table.column(column)));
  };
  Node node{.name = std::string(table.cell(0)),
            .state_text = to_lower(table.cell(table.column("STATUS")))};
  node.in_service = node.state_text == "ok" || block_in(node.state_text);

  const int64_t reserved = count("RSV").value_or(0);
  node.cpu_used = std::max<int64_t>(0, count("NJOBS").value_or(0) - reserved);
  // A host may have no limit on its slots.
  node.cpu_total = count("MAX").value_or(node.cpu_used);
  node.cpu_usable = count("MAX").value_or(kLargestCount);
  node.busy = node.cpu_used > 0;
  if (reserved > 0) {
    node.withheld.push_back({.cause = BlockCause::Planned, .cpus = reserved});
  }

  if (!node.in_service) {
    node.condition = NodeCondition::Down;
  } else if (!node.busy) {
    node.condition = NodeCondition::Idle;
  }
  return node;
}

bool is_host_row(const Table& table) {
  return table.cells().size() == table.width() && parse_count(table.cell(table.column("NJOBS")));
}

class CardReader {
 public:
  explicit CardReader(std::string_view text) : table_(text, kHostColumn) {}

  /// Returns how many rows are of no known host, or cannot be read.
  int64_t add_to(const NodesByName& nodes) {
    int64_t unread = 0;
    while (table_.next_row()) {
      Node* const* node = find_value(nodes, table_.cell(0));
      const auto index = parse_count(table_.cell(index_));
      const auto running = parse_count(table_.cell(running_));
      if (node == nullptr || !index || !running) {
        ++unread;
      } else {
        add_card(**node, *index, *running + parse_count(table_.cell(suspended_)).value_or(0));
      }
    }
    return unread;
  }

 private:
  // Jobs may share a card. We offer only those that have none.
  void add_card(Node& node, int64_t index, int64_t jobs) {
    GpuGroup& group = group_for(table_.cell(model_), node);
    ++group.total;
    if (jobs > 0) {
      group.used_at_most = ++group.used;
      node.used_cards.push_back(index);
    } else if (const auto block = block_in(node.state_text)) {
      node.withheld.push_back({.cause = *block, .gpus = 1});
    } else if (parse_count(table_.cell(reserved_)) > 0) {
      node.withheld.push_back({.cause = BlockCause::Planned, .gpus = 1});
    }
  }

  GpuGroup& group_for(std::string_view model, Node& node) {
    const auto found = std::ranges::find(node.gpu_groups, model, &GpuGroup::type);
    if (found != node.gpu_groups.end()) return *found;
    const auto [spaced, is_new] = spaced_models_.try_emplace(model);
    if (is_new) {
      spaced->second = spaced_model(model);
    }
    return node.gpu_groups.emplace_back(
        GpuGroup{.type = std::string(model), .spaced_type = spaced->second});
  }

  Table table_;
  std::optional<size_t> index_ = table_.column("GPU_ID");
  std::optional<size_t> model_ = table_.column("MODEL");
  std::optional<size_t> running_ = table_.column("RUN");
  std::optional<size_t> suspended_ = table_.column("SUSP");
  std::optional<size_t> reserved_ = table_.column("RSV");
  std::unordered_map<std::string_view, std::string> spaced_models_;
};

// A closed host gives no slot, whatever its count says.
void withhold_slots(Node& node) {
  if (const auto block = block_in(node.state_text)) {
    node.withheld.push_back({.cause = *block, .cpus = node.cpu_usable});
  }
}

}  // namespace

void add_hosts(std::string_view hosts, std::string_view gpus, Snapshot& snapshot) {
  Table table(hosts, kHostColumn);
  std::unordered_set<std::string_view> names;
  while (table.next_row()) {
    if (is_host_row(table) && names.insert(table.cell(0)).second) {
      withhold_slots(snapshot.nodes.emplace_back(host_in_row(table)));
    }
  }

  if (says_there_is_none(gpus)) {
    snapshot.warnings.emplace_back(
        "bhosts -gpu lists no GPUs: the hosts have none, or LSF has yet to learn of them");
  }
  if (const int64_t unread = CardReader(gpus).add_to(nodes_by_name(snapshot)); unread > 0) {
    snapshot.warnings.push_back(fmt::format(
        "Not counted: {} of bhosts -gpu that we cannot read, or whose host bhosts does not list",
        format_count(unread, "row")));
  }
}

void add_gpu_load(std::string_view text, sys_seconds measured_at, Snapshot& snapshot) {
  if (text.empty()) return;
  const NodesByName nodes = nodes_by_name(snapshot);
  Table table(text, kHostColumn);
  const auto cell = [&](std::string_view column) { return table.cell(table.column(column)); };
  while (table.next_row()) {
    Node* const* node = find_value(nodes, table.cell(0));
    const auto index = parse_count(cell("gpuid"));
    if (node == nullptr || !index) continue;
    const auto util = parse_count(before(cell("gpu_ut"), '%'));
    (*node)->gpus.push_back(
        {.node = (*node)->name,
         .index = *index,
         .number = index,
         .name = cell("gpu_model") == "-" ? "" : spaced_model(cell("gpu_model")),
         .mem_used = parse_mebibytes(cell("gpu_mused")),
         .mem_total = parse_mebibytes(cell("gpu_mtotal")),
         .util = util <= 100 ? util : std::nullopt,
         .measured_at = measured_at});
  }
}

bool lists_hosts(std::string_view text) {
  Table table(text, kHostColumn);
  return table.has_columns({"STATUS", "MAX", "NJOBS"}) && table.next_row() && is_host_row(table);
}

bool lists_gpus(std::string_view text) {
  Table table(text, kHostColumn);
  if (!table.has_columns({"GPU_ID", "MODEL", "RUN"})) return says_there_is_none(text);
  return !table.next_row() || parse_count(table.cell(table.column("RUN")));
}

bool lists_gpu_load(std::string_view text) {
  return Table(text, kHostColumn).has_columns({"gpuid", "gpu_ut"});
}

}  // namespace cs::lsf
