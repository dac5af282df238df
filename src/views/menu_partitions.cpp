#include "menu_partitions.h"

#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/node.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/views/cluster_text.h"
#include "cluster_status/views/job_text.h"
#include "cluster_status/views/menu.h"
#include "cluster_status/views/tone.h"

namespace cs::views {
namespace {

void add_bar_rows(MenuWriter& menu, const Translator& tr, const PartitionSummary& summary,
                  bool with_cpus) {
  const auto add_bar = [&](std::string label, const BarShares& shares, Tone tone,
                           std::string figures) {
    menu.add_row(MenuTable::Bars, 1,
                 {{.text = std::move(label)},
                  {.text = bar_text(shares), .tone = tone},
                  {.text = std::move(figures)}});
  };

  if (summary.has_gpus) {
    const std::vector<std::string> figures{available_text(tr, summary),
                                           tr("most on one node: {}", summary.gpu_max_free_node)};
    add_bar("GPU",
            {.used = summary.gpu_used,
             .blocked = summary.idle.blocked_total(),
             .total = summary.gpu_total},
            gpu_load_tone(summary), join(figures, kMenuSeparator));
  }
  if (with_cpus) {
    add_bar("CPU", {.used = summary.cpu_used, .total = summary.cpu_total},
            load_tone(summary.cpu_used, summary.cpu_total),
            tr("{}/{} used", summary.cpu_used, summary.cpu_total));
  }
  add_bar(tr("Memory"), {.used = summary.mem_used, .total = summary.mem_total},
          load_tone(summary.mem_used, summary.mem_total),
          tr("{}/{} used", format_memory(summary.mem_used), format_memory(summary.mem_total)));
}

// Empty for a single type, whose counts are the partition's.
std::string gpu_types_text(const std::vector<GpuTypeCount>& types) {
  if (types.size() < 2) return "";
  std::vector<std::string> parts;
  parts.reserve(types.size());
  for (const GpuTypeCount& type : types) {
    parts.push_back(
        fmt::format("{} {}/{}", first_non_empty({type.name, "GPU"}), type.available, type.total));
  }
  return join(parts, kMenuSeparator);
}

std::string node_counts_text(const Translator& tr, const PartitionSummary& summary) {
  const size_t count = summary.nodes.size();
  if (count == 1) {
    return tr("{} node, {} idle, {} down", count, summary.idle_nodes, summary.down_nodes);
  }
  return tr("{} nodes, {} idle, {} down", count, summary.idle_nodes, summary.down_nodes);
}

void add_node_lines(MenuWriter& menu, const Translator& tr, const NodeSummary& entry,
                    bool with_cpus) {
  const Node& node = *entry.node;
  std::string gpus;
  std::string detail;
  if (node.in_service) {
    if (node.has_gpus()) {
      gpus = "GPU " + tr("{}/{} available", entry.available, node.gpu_total());
    }
    if (with_cpus) {
      detail = fmt::format("CPU {}/{}  ", node.cpu_used, node.cpu_total);
    }
    detail += fmt::format("{}/{}", format_memory(node.mem_used()), format_memory(node.mem_total));
  } else {
    detail = node.reason_text;
  }

  MenuLine& line = menu.add_row(MenuTable::Nodes, 0,
                                {{.text = "● " + short_name(node.name), .tone = node_tone(entry)},
                                 {.text = node.state_text},
                                 {.text = gpus},
                                 {.text = detail, .tone = Tone::Faint}});
  line.depth = 1;
  if (node.usage) {
    menu.add_text(usage_text(tr, node.usage), usage_tone(*node.usage)).depth = 2;
  }
  menu.add_cards(node.gpus, /*indent=*/0, /*depth=*/2);
}

}  // namespace

void add_partition_lines(MenuWriter& menu, const Translator& tr, const PartitionSummary& summary,
                         const Report& report) {
  menu.add_rule();
  menu.add_row(MenuTable::None, 0,
               {{.text = "▸ " + short_name(summary.name), .tone = Tone::Strong},
                {.text = queue_text(tr, *summary.partition, *report.snapshot)}});
  menu.add_note(summary.mig ? summary.model + " (MIG)" : summary.model, Tone::Faint);

  if (summary.down_nodes == count_of(summary.nodes)) {
    menu.add_note(tr("every node is down"), Tone::Bad);
  } else {
    add_bar_rows(menu, tr, summary, !report.gpu_only);
  }
  menu.add_note(gpu_types_text(summary.types), Tone::Plain);
  menu.add_note(blocked_text(tr, summary.idle), Tone::Warn);
  if (summary.limit) {
    menu.add_note(gpu_limit_text(tr, *summary.limit), Tone::Warn);
  }
  menu.add_note(node_counts_text(tr, summary), Tone::Faint);

  if (!report.show_nodes) return;
  for (const NodeSummary& node : summary.nodes) {
    add_node_lines(menu, tr, node, !report.gpu_only);
  }
}

}  // namespace cs::views
