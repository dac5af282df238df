// What every front end says of the cards: in all, by kind and by partition.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cluster_status/model/node.h"
#include "cluster_status/model/report.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/views/translator.h"
#include "note.h"

namespace cs::views {

/// A slice is no card, so the two are counted apart. A cluster that has only slices counts those as
/// its cards.
struct Headcount {
  int64_t available = 0;
  int64_t total = 0;
  int64_t available_slices = 0;
};

Headcount headcount_of(const Summary& summary);

/// "11h": the longest job that an available card has room for, within the partitions' time limits.
/// Empty with no card available, or no end in sight.
std::string stay_text(const GpuKind& kind, const Summary& summary);
std::string stay_text(const PartitionSummary& partition);

/// What the figures of its row do not say: "next in 2h · 6 by preempting".
std::string kind_note(const Translator& tr, const GpuKind& kind, const Report& report);
/// The same for one of its partitions.
std::string share_note(const Translator& tr, const GpuKind::Share& share, const Summary& summary);
/// What opening its row adds, besides its partitions.
std::vector<Note> kind_details(const Translator& tr, const GpuKind& kind);

/// Its cards by their short names, and whether its jobs may be preempted.
std::string partition_note(const Translator& tr, const PartitionSummary& partition,
                           const Report& report);
/// What opening its row adds, besides its bars.
std::vector<Note> partition_details(const Translator& tr, const PartitionSummary& partition,
                                    const Report& report);

/// "A100 80G", or several of those.
std::string node_cards_text(const Node& node, const Snapshot& snapshot);

/// Maintenance, the soonest first.
std::vector<Note> maintenance_notes(const Translator& tr, const Report& report);

}  // namespace cs::views
