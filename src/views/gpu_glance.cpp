#include "gpu_glance.h"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/cluster_text.h"
#include "cluster_status/views/tone.h"

namespace cs::views {
namespace {

constexpr size_t kMostTypesNamed = 3;

// Rounded down, since a longer job would not start.
std::string rounded_stay(seconds time) {
  if (time == kNoEnd) return "";
  return format_duration(time >= 3h ? time - time % 1h : time);
}

// The most that the user's limits let them take, where that is less than is available.
std::optional<int64_t> most_within_limits(const GpuKind& kind, const Summary& summary) {
  int64_t most = 0;
  for (const GpuKind::Share& share : kind.shares) {
    if (share.available == 0) continue;
    const auto& limit = summary.partitions[share.partition].limit;
    if (!limit) return std::nullopt;
    most = std::max(most, limit->left);
  }
  if (most >= kind.available) return std::nullopt;
  return most;
}

std::string preemptible_text(const Translator& tr, const GpuKind& kind) {
  const bool all_are = kind.only_preemptible > 0 && kind.only_preemptible == kind.available;
  if (all_are || kind.is_only_preemptible()) return tr("preemptible only");
  return kind.only_preemptible > 0 ? tr("{} only preemptible", kind.only_preemptible) : "";
}

std::string next_free_text(const Translator& tr, const GpuKind& kind, const Snapshot& snapshot) {
  if (kind.available > 0 || !kind.next_free) return "";
  return tr("next in {}", format_duration(std::max<seconds>(1min, *kind.next_free - snapshot.now)));
}

std::string node_counts_text(const Translator& tr, const PartitionSummary& summary) {
  return tr("{}, {} idle, {} down", node_count_text(tr, count_of(summary.nodes)),
            summary.idle_nodes, summary.down_nodes);
}

// Empty for a single type, whose counts are the partition's.
std::string gpu_types_text(const std::vector<GpuTypeCount>& types) {
  if (types.size() < 2) return "";
  std::vector<std::string> parts;
  parts.reserve(types.size());
  for (const GpuTypeCount& type : types) {
    parts.push_back(fmt::format("{} {}/{}", type.label(), type.available, type.total));
  }
  return join_with_dots(parts);
}

bool is_preemptible(const PartitionSummary& partition, const Summary& summary) {
  const auto index = static_cast<size_t>(&partition - summary.partitions.data());
  return std::ranges::any_of(summary.kinds, [&](const GpuKind& kind) {
    return std::ranges::any_of(kind.shares, [&](const GpuKind::Share& share) {
      return share.partition == index && share.is_preemptible;
    });
  });
}

std::string cards_text(const Translator& tr, const PartitionSummary& partition) {
  if (!partition.given_model.empty()) return partition.given_model;
  std::vector<std::string> labels;
  for (const GpuTypeCount& type : partition.types) {
    add_unique(labels, type.label());
  }
  if (labels.size() > kMostTypesNamed) return tr("{} types", labels.size());
  std::erase(labels, kUnnamedGpu);
  return tr.list(labels);
}

}  // namespace

Headcount headcount_of(const Summary& summary) {
  const bool has_whole_cards =
      std::ranges::any_of(summary.kinds, [](const GpuKind& kind) { return !kind.mig; });
  Headcount count;
  for (const GpuKind& kind : summary.kinds) {
    if (kind.mig && has_whole_cards) {
      count.available_slices += kind.available;
    } else {
      count.available += kind.available;
      count.total += kind.total;
    }
  }
  return count;
}

std::string stay_text(const GpuKind& kind, const Summary& summary) {
  seconds longest_job = 0s;
  for (const GpuKind::Share& share : kind.shares) {
    if (share.available > 0) {
      longest_job = std::max(
          longest_job, summary.partitions[share.partition].partition->max_time.value_or(kNoEnd));
    }
  }
  return kind.available == 0 ? "" : rounded_stay(std::min(kind.available_for, longest_job));
}

std::string stay_text(const PartitionSummary& partition) {
  if (partition.idle.available == 0) return "";
  return rounded_stay(
      std::min(partition.available_for, partition.partition->max_time.value_or(kNoEnd)));
}

std::string kind_note(const Translator& tr, const GpuKind& kind, const Report& report) {
  if (kind.total == 0) return tr("all nodes down");
  if (kind.shares.empty()) return tr("closed to you");
  const auto most = most_within_limits(kind, report.summary);
  return join_with_dots({next_free_text(tr, kind, *report.snapshot), preemptible_text(tr, kind),
                         kind.by_preempting > 0 ? tr("+{} by preempting", kind.by_preempting) : "",
                         most ? tr("you may take {}", *most) : ""});
}

std::string share_note(const Translator& tr, const GpuKind::Share& share, const Summary& summary) {
  const auto& limit = summary.partitions[share.partition].limit;
  const bool limit_binds = limit && limit->left < share.available;
  return join_with_dots({share.is_preemptible ? tr("preemptible") : "",
                         limit_binds ? tr("you may take {}", limit->left) : ""});
}

std::vector<Note> kind_details(const Translator& tr, const GpuKind& kind) {
  return {
      {.text = idle_but_blocked_text(tr, kind.idle), .tone = Tone::Warn},
      {.text = kind.out_of_service > 0 ? tr("{} more on nodes that are down", kind.out_of_service)
                                       : ""},
      {.text = kind.types.empty() ? "" : tr("The site calls it {}", tr.list(kind.types)),
       .tone = Tone::Faint}};
}

std::string partition_note(const Translator& tr, const PartitionSummary& partition,
                           const Report& report) {
  if (partition.down_nodes == count_of(partition.nodes)) return tr("all nodes down");
  return join_with_dots({is_preemptible(partition, report.summary) ? tr("preemptible") : "",
                         cards_text(tr, partition)});
}

std::vector<Note> partition_details(const Translator& tr, const PartitionSummary& partition,
                                    const Report& report) {
  const bool adds_model =
      partition.model != cards_text(tr, partition) && partition.types.size() <= kMostTypesNamed;
  return {
      {.text = gpu_types_text(partition.types)},
      {.text = idle_but_blocked_text(tr, partition.idle), .tone = Tone::Warn},
      {.text = partition.limit ? gpu_limit_text(tr, *partition.limit) : "", .tone = Tone::Warn},
      {.text = queue_text(tr, *partition.partition, *report.snapshot)},
      {.text = join_with_dots({node_counts_text(tr, partition), adds_model ? partition.model : ""}),
       .tone = Tone::Faint}};
}

std::string node_cards_text(const Node& node, const Snapshot& snapshot) {
  std::vector<std::string> labels;
  for (const GpuGroup& group : node.gpu_groups) {
    add_unique(labels, snapshot.model_of(group).label);
  }
  return join(labels, ", ");
}

std::vector<Note> maintenance_notes(const Translator& tr, const Report& report) {
  std::vector<Note> notes;
  notes.reserve(report.summary.maintenance.size());
  for (const Reservation* reservation : report.summary.maintenance) {
    notes.push_back({.text = maintenance_text(tr, *reservation, *report.snapshot),
                     .tone = maintenance_tone(*reservation, *report.snapshot)});
  }
  return notes;
}

}  // namespace cs::views
