#include "cluster_status/model/summary.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "cluster_status/model/access.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"

namespace cs {
namespace {

constexpr days kMaintenanceNotice{14};

void add_node_gpus(GpuCounts& counts, const Node& node, const Availability& idle) {
  counts.idle += idle;
  counts.gpu_max_free_node = std::max(counts.gpu_max_free_node, idle.available);

  int64_t unassigned = idle.available;
  for (const GpuGroup& group : node.gpu_groups) {
    GpuTypeCount* type = find_by_name(counts.types, group.type);
    if (type == nullptr) {
      type = &counts.types.emplace_back(GpuTypeCount{.name = group.type, .mig = group.mig});
    }
    const int64_t available = std::min(unassigned, group.idle());
    unassigned -= available;
    type->used += group.used;
    type->total += group.total;
    type->available += available;
    counts.gpu_used += group.used;
    counts.gpu_total += group.total;
  }
}

void add_node_in_service(PartitionSummary& summary, const Node& node, const Availability& idle) {
  summary.nodes.push_back({.node = &node, .available = idle.available});
  add_node_gpus(summary, node, idle);
  if (!node.busy) {
    ++summary.idle_nodes;
  }
  summary.cpu_used += node.cpu_used;
  summary.cpu_total += node.cpu_total;
  summary.mem_used += node.mem_used();
  summary.mem_total += node.mem_total;
}

// More cards, or else the cause that applies latest.
bool is_more_welcoming(const Availability& a, const Availability& b) {
  if (a.available != b.available) return a.available > b.available;
  return a.blocked < b.blocked;
}

// The user's label, else the names that were measured, else the scheduler's types.
std::string model_of(const PartitionSummary& summary, std::string_view labels) {
  for (const std::string& entry : split_list(labels, ';')) {
    std::string_view label = entry;
    const std::string_view partition = trim(take_until(label, '='));
    if (partition == summary.name && !trim(label).empty()) return std::string(trim(label));
  }

  std::vector<std::string> measured;
  std::vector<std::string> types;
  for (const NodeSummary& entry : summary.nodes) {
    for (const Card& card : entry.node->gpus) {
      if (!card.name.empty()) {
        add_unique(measured, card.name);
      }
    }
    for (const GpuGroup& group : entry.node->gpu_groups) {
      if (!group.type.empty()) {
        add_unique(types, group.type);
      }
    }
  }
  return join(measured.empty() ? types : measured, ", ");
}

std::optional<GpuLimit> tightest_gpu_limit(const Snapshot& snapshot,
                                           const PartitionSummary& summary,
                                           const AccountChoice& choice) {
  std::optional<GpuLimit> tightest;
  int64_t obtainable = summary.idle.available;
  for (const Limit* limit : limits_for(snapshot, *summary.partition, choice)) {
    const bool caps_a_count = limit->is_shared() || limit->scope == Limit::Scope::PerJob;
    const bool caps_the_only_type =
        summary.types.size() == 1 && limit->resource == typed_gpu_resource(summary.types[0].name);
    const bool caps_all_gpus = limit->resource == resource::kGpu || caps_the_only_type;
    if (caps_a_count && caps_all_gpus && limit->left() < obtainable) {
      obtainable = limit->left();
      tightest = GpuLimit{.cap = limit->cap, .left = limit->left(), .holder = limit->holder};
    }
  }
  return tightest;
}

class Summarizer {
 public:
  Summarizer(const Snapshot& snapshot, const Selection& selection)
      : snapshot_(snapshot), selection_(selection) {}

  Summary run() {
    choose_partitions();
    for (const Node& node : snapshot_.nodes) {
      count_node(node);
    }
    std::ranges::stable_sort(summary_.maintenance, {}, &Reservation::start);
    note_missing_partitions();
    for (Entry& entry : entries_) {
      if (entry.shown) {
        finish_partition(entry);
      }
    }
    summary_.jobs = group_jobs(snapshot_);
    return std::move(summary_);
  }

 private:
  struct Entry {
    PartitionSummary summary;
    Admission admission;
    bool shown = false;
  };

  void choose_partitions() {
    entries_.resize(snapshot_.partitions.size());
    for (const Node& node : snapshot_.nodes) {
      for (const size_t index : node.partitions) {
        PartitionSummary& summary = entries_[index].summary;
        summary.has_gpus = summary.has_gpus || node.has_gpus();
        summary.mig = summary.mig || node.has_mig_slices();
      }
    }
    for (size_t i = 0; i < entries_.size(); ++i) {
      const Partition& partition = snapshot_.partitions[i];
      Entry& entry = entries_[i];
      entry.summary.partition = &partition;
      entry.summary.name = partition.name;
      entry.admission = admit(snapshot_, partition);
      const bool selected =
          selection_.partitions.empty() || contains(selection_.partitions, partition.name);
      entry.shown = selected && (entry.summary.has_gpus || !selection_.gpu_only);
    }
  }

  void count_node(const Node& node) {
    bool shown = false;
    std::optional<Availability> best;
    for (const size_t index : node.partitions) {
      Entry& entry = entries_[index];
      if (!entry.shown) continue;
      shown = true;
      if (!node.in_service) {
        entry.summary.nodes.push_back({.node = &node});
        ++entry.summary.down_nodes;
        continue;
      }
      const Availability idle =
          availability_on(snapshot_, node, *entry.summary.partition, entry.admission.is_granted());
      add_node_in_service(entry.summary, node, idle);
      if (!best || is_more_welcoming(idle, *best)) {
        best = idle;
      }
    }

    if (best) {
      add_node_gpus(summary_, node, *best);
    }
    if (best && node.gpu_use_unknown) {
      ++summary_.nodes_of_unknown_use;
    }
    if (shown) {
      note_maintenance(node);
    }
  }

  void note_maintenance(const Node& node) {
    for (const size_t index : node.reservations) {
      const Reservation* reservation = &snapshot_.reservations[index];
      const bool is_near = reservation->end > snapshot_.now &&
                           reservation->start < snapshot_.now + kMaintenanceNotice;
      if (reservation->maintenance && is_near && !contains(summary_.maintenance, reservation)) {
        summary_.maintenance.push_back(reservation);
      }
    }
  }

  void note_missing_partitions() {
    // Without any partition, the cluster has not been read.
    if (entries_.empty()) return;
    for (const std::string& name : selection_.partitions) {
      const auto found = std::ranges::find_if(
          entries_, [&](const Entry& entry) { return entry.summary.name == name; });
      if (found == entries_.end()) {
        summary_.missing_partitions.push_back(
            {.name = name, .cause = MissingPartition::Cause::NotOnCluster});
      } else if (!found->shown) {
        summary_.missing_partitions.push_back(
            {.name = name, .cause = MissingPartition::Cause::HasNoGpus});
      }
    }
  }

  void finish_partition(Entry& entry) {
    PartitionSummary& summary = entry.summary;
    summary.model = model_of(summary, selection_.models);
    summary.access_known = !entry.admission.doubtful;
    if (entry.admission.is_granted()) {
      summary.limit = tightest_gpu_limit(snapshot_, summary, entry.admission.choices.front());
    }
    summary_.partitions.push_back(std::move(summary));
  }

  const Snapshot& snapshot_;
  const Selection& selection_;
  /// One for each of the snapshot's partitions.
  std::vector<Entry> entries_;
  Summary summary_;
};

}  // namespace

Summary summarize(const Snapshot& snapshot, const Selection& selection) {
  return Summarizer(snapshot, selection).run();
}

}  // namespace cs
