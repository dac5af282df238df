#include "cluster_status/model/summary.h"

#include <string_view>
#include <utility>

#include "cluster_status/model/access.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "gpu_kinds.h"
#include "priority.h"
#include "queue_position.h"

namespace cs {
namespace {

constexpr days kMaintenanceNotice{14};

/// What one node has for the user.
struct NodeOffer {
  Availability idle;
  seconds available_for = kNoEnd;
};

NodeOffer offer_of(const Snapshot& snapshot, const Node& node, const Partition& partition,
                   const std::optional<QueuePosition>& position) {
  NodeOffer offer{.idle = availability_on(snapshot, node, partition, position.has_value())};
  if (offer.idle.available == 0 || !position) return offer;

  const auto plan = position->first_plan_on(node, snapshot.now);
  const bool is_planned =
      (plan && *plan - snapshot.now <= kShortJob) || (node.planned && !snapshot.queue.plans_known);
  if (is_planned) {
    offer.idle.limit_to(0, BlockCause::Planned);
  }
  if (plan) {
    offer.available_for = std::max(0s, snapshot.site.backfill.round_down(*plan) - snapshot.now);
  }
  for (const size_t index : node.reservations) {
    const Reservation& reservation = snapshot.reservations[index];
    const ReservedPart* part = find_value(reservation.parts, node.name);
    const bool takes_cards =
        part == nullptr ? !reservation.cores.contains(node.name) : part->gpus > 0;
    if (reservation.start > snapshot.now && takes_cards) {
      offer.available_for = std::min(offer.available_for, reservation.start - snapshot.now);
    }
  }
  return offer;
}

/// How long a node's cards stay free for a user who may choose the partition.
class LongestStay {
 public:
  void add(const NodeOffer& offer, const Partition& partition) {
    if (offer.idle.available == 0) return;
    in_every_partition_ = std::min(in_every_partition_, offer.available_for);
    // A short partition that outranks the plans does not make the cards free for long.
    longest_job_ =
        std::max(longest_job_, std::min(offer.available_for, partition.max_time.value_or(kNoEnd)));
  }

  seconds get() const { return std::max(in_every_partition_, longest_job_); }

 private:
  seconds in_every_partition_ = kNoEnd;
  seconds longest_job_ = 0s;
};

void add_node_gpus(GpuCounts& counts, const Snapshot& snapshot, const Node& node,
                   const NodeOffer& offer) {
  const Availability& idle = offer.idle;
  counts.idle += idle;
  counts.gpu_max_free_node = std::max(counts.gpu_max_free_node, idle.available);
  if (idle.available > 0) {
    counts.available_for = std::max(counts.available_for, offer.available_for);
  }

  int64_t unassigned = idle.available;
  for (const GpuGroup& group : node.gpu_groups) {
    const GpuModel* model = &snapshot.model_of(group);
    GpuTypeCount* type = find_by_name(counts.types, group.type);
    if (type == nullptr) {
      type = &counts.types.emplace_back(
          GpuTypeCount{.name = group.type, .mig = group.mig, .model = model});
    } else if (type->model != model) {
      type->model = nullptr;
    }
    const int64_t available = std::min(unassigned, group.idle());
    unassigned -= available;
    type->used += group.used;
    type->total += group.total;
    type->available += available;
    type->max_free_node = std::max(type->max_free_node, available);
    if (available > 0) {
      type->available_for = std::max(type->available_for, offer.available_for);
    }
    counts.gpu_used += group.used;
    counts.gpu_total += group.total;
  }
}

void add_node_in_service(PartitionSummary& summary, const Snapshot& snapshot, const Node& node,
                         const NodeOffer& offer) {
  summary.nodes.push_back({.node = &node, .available = offer.idle.available});
  add_node_gpus(summary, snapshot, node, offer);
  if (!node.busy) {
    ++summary.idle_nodes;
  }
  summary.cpu_used += node.cpu_used;
  summary.cpu_total += node.cpu_total;
  summary.mem_used += node.mem_used();
  summary.mem_total += node.mem_total;
  summary.mem_allocatable += node.mem_allocatable();
  summary.mem_unallocated += node.mem_unallocated();
}

// More cards, or else the cause that applies latest.
bool is_more_welcoming(const Availability& a, const Availability& b) {
  if (a.available != b.available) return a.available > b.available;
  return a.blocked < b.blocked;
}

std::string given_model_of(const PartitionSummary& summary, std::string_view labels) {
  for (const std::string& entry : split_list(labels, ';')) {
    std::string_view label = entry;
    const std::string_view partition = trim(take_until(label, '='));
    if (partition == summary.name && !trim(label).empty()) return std::string(trim(label));
  }
  return "";
}

// The user's label, else the names that were measured, else the scheduler's types.
std::string model_of(const PartitionSummary& summary) {
  if (!summary.given_model.empty()) return summary.given_model;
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
    summary_.nodes.reserve(snapshot_.nodes.size());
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
    summary_.kinds = count_gpu_kinds(snapshot_, summary_);
    add_outlook_by_type(snapshot_, summary_);
    summary_.jobs = group_jobs(snapshot_);
    summary_.job_groups = group_jobs_for_display(snapshot_);
    return std::move(summary_);
  }

 private:
  struct Entry {
    PartitionSummary summary;
    Admission admission;
    /// Of a small job with no special flag. Empty where the user is not admitted.
    std::optional<QueuePosition> position;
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
      if (entry.admission.is_granted()) {
        const AccountChoice& choice = entry.admission.choices.front();
        // It matters only against plans.
        const int64_t priority = snapshot_.queue.plans.empty()
                                     ? 0
                                     : priority_of_new_job(snapshot_, partition, choice,
                                                           {.gpus_per_node = 1}, kShortJob);
        entry.position.emplace(snapshot_, partition, choice, JobRank{.priority = priority},
                               /*in_reservation=*/false);
      }
      const bool selected =
          selection_.partitions.empty() || contains(selection_.partitions, partition.name);
      entry.shown =
          selected && !partition.hidden && (entry.summary.has_gpus || !selection_.gpu_only);
    }
  }

  void count_node(const Node& node) {
    bool shown = false;
    std::optional<Availability> best;
    LongestStay stay;
    for (const size_t index : node.partitions) {
      Entry& entry = entries_[index];
      if (!entry.shown) continue;
      shown = true;
      if (!node.in_service) {
        entry.summary.nodes.push_back({.node = &node});
        ++entry.summary.down_nodes;
        continue;
      }
      const Partition& partition = *entry.summary.partition;
      const NodeOffer offer = offer_of(snapshot_, node, partition, entry.position);
      add_node_in_service(entry.summary, snapshot_, node, offer);
      stay.add(offer, partition);
      if (!best || is_more_welcoming(offer.idle, *best)) {
        best = offer.idle;
      }
    }

    if (best) {
      add_node_gpus(summary_, snapshot_, node, {.idle = *best, .available_for = stay.get()});
    }
    if (best && best->available > 0 && node.gpu_shares_unknown) {
      ++summary_.nodes_of_unknown_shares;
    }
    if (best && node.gpu_use_unknown) {
      ++summary_.nodes_of_unknown_use;
    }
    if (shown) {
      summary_.nodes.push_back(
          {.node = &node, .idle = best.value_or(Availability()), .available_for = stay.get()});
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
      if (found == entries_.end() || found->summary.partition->hidden) {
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
    summary.given_model = given_model_of(summary, selection_.models);
    summary.model = model_of(summary);
    summary.is_usable = entry.admission.is_granted() && summary.partition->open &&
                        !summary.partition->needs_reservation;
    for (const AccountChoice& choice : entry.admission.choices) {
      add_unique(summary.qos_choices, choice.qos);
    }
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

std::string_view GpuTypeCount::label() const {
  if (model != nullptr) return model->label;
  return first_non_empty({name, kUnnamedGpu});
}

Summary summarize(const Snapshot& snapshot, const Selection& selection) {
  return Summarizer(snapshot, selection).run();
}

}  // namespace cs
