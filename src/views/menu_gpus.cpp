// The three tables of cards: by kind, by partition and by node.

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/node.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/cluster_text.h"
#include "cluster_status/views/job_text.h"
#include "cluster_status/views/menu.h"
#include "cluster_status/views/tone.h"
#include "cluster_status/views/translator.h"
#include "gpu_glance.h"
#include "menu_parts.h"
#include "menu_writer.h"

namespace cs::views {
namespace {

// The ranks of the columns that a narrow terminal does without. Bars have 1.
constexpr int kGoesAfterBars = 1;
constexpr int kGoesFirst = 2;

/// A row of the table of kinds or of partitions. An empty text leaves its cell blank.
struct AvailabilityRow {
  std::string name;
  int64_t available = 0;
  int64_t total = 0;
  int64_t on_one_node = 0;
  std::string stay;
  std::string waiting;
  std::string note;
};

MenuCell count_cell(int64_t available, int64_t total) {
  return figure_cell(fmt::format("{}/{}", available, total),
                     available > 0 ? Tone::Strong : Tone::Faint);
}

// A column that no row fills has no heading, and so takes no room.
void add_headings(const MenuContext& context, MenuTable table, std::string title,
                  const std::vector<AvailabilityRow>& rows) {
  const Translator& tr = context.tr;
  const auto heading = [&](std::string text, std::string AvailabilityRow::*column) {
    const bool is_filled = std::ranges::any_of(
        rows, [&](const AvailabilityRow& row) { return !(row.*column).empty(); });
    return figure_cell(is_filled ? std::move(text) : "", Tone::Faint, kGoesAfterBars);
  };
  context.menu.add_row(table, "",
                       {{.text = std::move(title), .tone = Tone::Faint},
                        {.dispensable = kGoesFirst},
                        figure_cell(tr("available"), Tone::Faint),
                        figure_cell(tr("on one node"), Tone::Faint),
                        heading(tr("for up to"), &AvailabilityRow::stay),
                        heading(tr("waiting"), &AvailabilityRow::waiting)});
}

MenuLine& add_availability_row(const MenuContext& context, MenuTable table,
                               const AvailabilityRow& row) {
  const Tone tone = row.available > 0 ? Tone::Plain : Tone::Faint;
  return context.menu.add_row(
      table, row.name,
      {{.text = short_name(row.name, context.style),
        .tone = row.available > 0 ? Tone::Strong : Tone::Plain},
       availability_bar(row.available, row.total),
       count_cell(row.available, row.total),
       figure_cell(row.on_one_node > 0 ? std::to_string(row.on_one_node) : "", tone),
       figure_cell(row.stay, tone),
       figure_cell(row.waiting),
       prose_cell(row.note, Tone::Faint)});
}

void add_kind_details(const MenuContext& context, const GpuKind& kind) {
  const Summary& summary = context.report.summary;
  const MenuWriter::Submenu details(context.menu);
  for (const GpuKind::Share& share : kind.shares) {
    context.menu.add_row(
        MenuTable::Bars, "",
        {{.text = short_name(summary.partitions[share.partition].name, context.style)},
         availability_bar(share.available, share.total),
         count_cell(share.available, share.total),
         prose_cell(share_note(context.tr, share, summary), Tone::Faint)});
  }
  context.menu.add_notes(kind_details(context.tr, kind));
}

AvailabilityRow row_of(const MenuContext& context, const PartitionSummary& partition) {
  if (!partition.has_gpus) {
    return {.name = partition.name,
            .available = partition.cpu_total - partition.cpu_used,
            .total = partition.cpu_total,
            .note = context.tr("CPUs")};
  }
  return {.name = partition.name,
          .available = partition.idle.available,
          .total = partition.gpu_total,
          .on_one_node = partition.gpu_max_free_node,
          .stay = stay_text(partition),
          .note = partition_note(context.tr, partition, context.report)};
}

void add_partition_details(const MenuContext& context, const PartitionSummary& partition) {
  const Translator& tr = context.tr;
  const MenuWriter::Submenu details(context.menu);
  const auto add_bar = [&](std::string label, int64_t free, int64_t total, std::string figures) {
    if (total > 0) {
      context.menu.add_row(MenuTable::Bars, "",
                           {{.text = std::move(label)},
                            availability_bar(free, total),
                            prose_cell(std::move(figures))});
    }
  };
  if (partition.has_gpus && !context.report.gpu_only) {
    const int64_t free = partition.cpu_total - partition.cpu_used;
    add_bar("CPU", free, partition.cpu_total,
            tr("{} of {} unallocated", free, partition.cpu_total));
  }
  add_bar(tr("Memory"), partition.mem_unallocated, partition.mem_allocatable,
          tr("{} of {} unallocated", format_memory(partition.mem_unallocated),
             format_memory(partition.mem_allocatable)));
  context.menu.add_notes(partition_details(tr, partition, context.report));
}

void add_partition_table(const MenuContext& context,
                         const std::vector<const PartitionSummary*>& partitions, bool are_open) {
  if (partitions.empty()) return;
  std::vector<AvailabilityRow> rows;
  rows.reserve(partitions.size());
  for (const PartitionSummary* partition : partitions) {
    rows.push_back(row_of(context, *partition));
  }
  add_headings(context, MenuTable::Partitions, context.tr("Partition"), rows);
  for (size_t i = 0; i < rows.size(); ++i) {
    add_availability_row(context, MenuTable::Partitions, rows[i]).is_open = are_open;
    add_partition_details(context, *partitions[i]);
  }
}

std::string partitions_text(const Node& node, const Snapshot& snapshot) {
  std::vector<std::string> names;
  for (const size_t index : node.partitions) {
    if (!snapshot.partitions[index].hidden) {
      names.push_back(snapshot.partitions[index].name);
    }
  }
  return join(names, ",");
}

void add_node_row(const MenuContext& context, const ShownNode& shown) {
  const Node& node = *shown.node;
  const Snapshot& snapshot = *context.report.snapshot;
  const auto in_service = [&](std::string text) { return node.in_service ? std::move(text) : ""; };
  const Tone tone = node_tone({.node = &node, .available = shown.idle.available});
  const std::optional<int64_t> cpus = node.cpu_unallocated();
  const std::string free_cpus = cpus ? fmt::format("{}/{}", *cpus, node.cpu_total) : "?";
  const std::string free_memory =
      snapshot.site.tells_memory ? format_memory(node.mem_unallocated()) : "?";
  MenuLine& line = context.menu.add_row(
      MenuTable::Nodes, node.name,
      {{.text = short_name(node.name, context.style), .tone = tone},
       {.text = short_name(node_cards_text(node, snapshot), context.style), .dispensable = 1},
       node.in_service && node.has_gpus() ? count_cell(shown.idle.available, node.gpu_total())
                                          : figure_cell(""),
       figure_cell(in_service(free_cpus), Tone::Plain, 2),
       figure_cell(in_service(free_memory), Tone::Plain, 2),
       {.text = short_name(node.state_text, context.style)},
       prose_cell(node.in_service ? partitions_text(node, snapshot) : node.reason_text,
                  Tone::Faint)});
  line.is_open = context.style.is_printed();

  const MenuWriter::Submenu details(context.menu);
  context.menu.add_cards(node.gpus);
  if (node.usage) {
    context.menu.add_note(usage_text(context.tr, node.usage), usage_tone(*node.usage));
  }
  if (context.style.surface == MenuStyle::Surface::Watch) {
    context.menu.add_note(idle_but_blocked_text(context.tr, shown.idle), Tone::Warn);
  }
}

}  // namespace

void add_kind_lines(const MenuContext& context) {
  const Summary& summary = context.report.summary;
  if (summary.kinds.empty()) return;
  std::vector<AvailabilityRow> rows;
  rows.reserve(summary.kinds.size());
  for (const GpuKind& kind : summary.kinds) {
    rows.push_back({.name = kind.name,
                    .available = kind.available,
                    .total = kind.total,
                    .on_one_node = kind.max_free_node,
                    .stay = stay_text(kind, summary),
                    .waiting = kind.waiting ? std::to_string(*kind.waiting) : "",
                    .note = kind_note(context.tr, kind, context.report)});
  }
  add_headings(context, MenuTable::Kinds, "GPU", rows);
  for (size_t i = 0; i < rows.size(); ++i) {
    add_availability_row(context, MenuTable::Kinds, rows[i]);
    add_kind_details(context, summary.kinds[i]);
  }
  context.menu.add_note(idle_but_blocked_text(context.tr, summary.idle), Tone::Faint);
}

void add_partition_lines(const MenuContext& context, bool are_open) {
  std::vector<const PartitionSummary*> usable;
  std::vector<const PartitionSummary*> closed;
  std::vector<std::string> closed_names;
  for (const PartitionSummary& partition : context.report.summary.partitions) {
    if (partition.is_usable) {
      usable.push_back(&partition);
    } else {
      closed.push_back(&partition);
      closed_names.push_back(partition.name);
    }
  }
  add_partition_table(context, usable, are_open);
  if (closed.empty()) return;

  const int64_t room = context.style.width == 0 ? 70 : context.style.width - 4;
  context.menu.add_list(
      "closed", excerpt(context.tr("Closed to you: {}", context.tr.list(closed_names)), room),
      Tone::Faint);
  const MenuWriter::Submenu list(context.menu);
  add_partition_table(context, closed, /*are_open=*/false);
}

void add_node_lines(const MenuContext& context) {
  const Translator& tr = context.tr;
  context.menu.add_row(MenuTable::Nodes, "",
                       {{.text = tr("Node"), .tone = Tone::Faint},
                        {},
                        figure_cell(tr("available"), Tone::Faint),
                        figure_cell(tr("free CPUs"), Tone::Faint),
                        figure_cell(tr("free memory"), Tone::Faint)});
  for (const ShownNode& node : context.report.summary.nodes) {
    add_node_row(context, node);
  }
}

}  // namespace cs::views
