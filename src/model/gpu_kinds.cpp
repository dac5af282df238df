#include "gpu_kinds.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "cluster_status/model/availability.h"
#include "cluster_status/model/gpu_model.h"
#include "cluster_status/model/gpu_names.h"
#include "cluster_status/model/node.h"
#include "cluster_status/model/queue.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "preemption.h"

namespace cs {
namespace {

/// By the index of a partition in the snapshot. Null for one that is not shown.
using ShownPartitions = std::vector<const PartitionSummary*>;

ShownPartitions shown_partitions(const Snapshot& snapshot, const Summary& summary) {
  ShownPartitions shown(snapshot.partitions.size());
  for (const PartitionSummary& partition : summary.partitions) {
    shown[snapshot.index_of(*partition.partition)] = &partition;
  }
  return shown;
}

bool is_usable(const PartitionSummary* partition) {
  return partition != nullptr && partition->is_usable;
}

// A node's available cards go to its groups in order.
int64_t share_of(const Node& node, const GpuGroup& group, int64_t available) {
  for (const GpuGroup* earlier = node.gpu_groups.data(); earlier != &group; ++earlier) {
    available -= earlier->idle();
  }
  return std::max<int64_t>(0, std::min(available, group.idle()));
}

// A job on a node with several types may not say which it has.
bool surely_holds(const RunningJob& job, const Node& node, const GpuGroup& group) {
  return job.gpus > 0 && (node.gpu_groups.size() == 1 || job.gpu_type == group.type);
}

class KindCounter {
 public:
  KindCounter(const Snapshot& snapshot, const Summary& summary)
      : snapshot_(snapshot),
        summary_(summary),
        shown_(shown_partitions(snapshot, summary)),
        names_(snapshot, summary),
        safely_available_(snapshot.nodes.size()) {}

  std::vector<GpuKind> run() {
    for (size_t i = 0; i < summary_.partitions.size(); ++i) {
      if (summary_.partitions[i].is_usable) {
        count_shares_of(i);
      }
    }
    for (const ShownNode& shown : summary_.nodes) {
      if (shown.node->in_service) {
        count_node(shown);
      }
    }
    for (const ShownNode& shown : summary_.nodes) {
      if (!shown.node->in_service) {
        count_node_out_of_service(*shown.node);
      }
    }
    for (GpuKind& kind : kinds_) {
      std::ranges::stable_sort(kind.shares, {}, &GpuKind::Share::is_preemptible);
    }
    std::ranges::stable_sort(kinds_, {}, [](const GpuKind& kind) {
      return std::tuple(kind.mig, -kind.model->strength, -kind.model->least_vram);
    });
    return std::move(kinds_);
  }

 private:
  GpuKind& kind_of(const Node& node, const GpuGroup& group) {
    const std::string& label = names_.of(node, group);
    if (GpuKind* kind = find_by_name(kinds_, label)) return *kind;
    return kinds_.emplace_back(
        GpuKind{{.name = label, .mig = group.mig, .model = &snapshot_.model_of(group)}});
  }

  int64_t& safely_available_on(const Node& node) {
    return safely_available_[static_cast<size_t>(&node - snapshot_.nodes.data())];
  }

  Submitter submitter(const PartitionSummary& partition, std::string_view qos) const {
    return {.snapshot = snapshot_, .partition = *partition.partition, .qos = qos};
  }

  void count_shares_of(size_t index) {
    const PartitionSummary& partition = summary_.partitions[index];
    for (const NodeSummary& entry : partition.nodes) {
      const Node& node = *entry.node;
      if (!node.in_service || !node.has_gpus()) continue;
      const bool is_preemptible =
          std::ranges::all_of(partition.qos_choices, [&](const std::string& qos) {
            return can_be_preempted(submitter(partition, qos), node);
          });
      if (!is_preemptible) {
        safely_available_on(node) = std::max(safely_available_on(node), entry.available);
      }

      for (const GpuGroup& group : node.gpu_groups) {
        std::vector<GpuKind::Share>& shares = kind_of(node, group).shares;
        if (shares.empty() || shares.back().partition != index) {
          shares.push_back({.partition = index, .is_preemptible = true});
        }
        GpuKind::Share& share = shares.back();
        const int64_t available = share_of(node, group, entry.available);
        share.used += group.used;
        share.available += available;
        share.max_free_node = std::max(share.max_free_node, available);
        share.total += group.total;
        share.is_preemptible = share.is_preemptible && is_preemptible;
      }
    }
  }

  void count_node(const ShownNode& shown) {
    const Node& node = *shown.node;
    Availability unassigned = shown.idle;
    for (const GpuGroup& group : node.gpu_groups) {
      GpuKind& kind = kind_of(node, group);
      if (!group.type.empty()) {
        add_unique(kind.types, group.type);
      }

      const int64_t available = share_of(node, group, shown.idle.available);
      kind.used += group.used;
      kind.total += group.total;
      kind.available += available;
      kind.idle.available += available;
      kind.max_free_node = std::max(kind.max_free_node, available);
      if (available > 0) {
        kind.available_for = std::max(kind.available_for, shown.available_for);
      }
      kind.only_preemptible += available - share_of(node, group, safely_available_on(node));
      kind.by_preempting += evictable_cards(node, group);

      int64_t blocked = group.idle() - available;
      for (size_t cause = 0; blocked > 0 && cause < unassigned.blocked.size(); ++cause) {
        const int64_t count = std::min(blocked, unassigned.blocked[cause]);
        kind.idle.blocked[cause] += count;
        unassigned.blocked[cause] -= count;
        blocked -= count;
      }
    }
  }

  // Such a node is not measured, so its cards may be known less well than their like.
  void count_node_out_of_service(const Node& node) {
    for (const GpuGroup& group : node.gpu_groups) {
      const GpuModel& model = snapshot_.model_of(group);
      const auto like = std::ranges::find_if(kinds_, [&](const GpuKind& kind) {
        return !model.vram && (contains(kind.types, group.type) ||
                               (model.strength > 0 && kind.model->strength == model.strength));
      });
      (like == kinds_.end() ? kind_of(node, group) : *like).out_of_service += group.total;
    }
  }

  bool can_be_evicted(const RunningJob& job, const Node& node) const {
    return std::ranges::any_of(node.partitions, [&](size_t index) {
      return is_usable(shown_[index]) &&
             std::ranges::any_of(shown_[index]->qos_choices, [&](const std::string& qos) {
               return can_evict(submitter(*shown_[index], qos), job);
             });
    });
  }

  int64_t evictable_cards(const Node& node, const GpuGroup& group) const {
    int64_t cards = 0;
    for (const size_t index : node.running) {
      const RunningJob& job = snapshot_.queue.running[index];
      if (!node.reserved && surely_holds(job, node, group) && can_be_evicted(job, node)) {
        cards += job.gpus / job.nodes;
      }
    }
    return std::min(cards, group.used);
  }

  const Snapshot& snapshot_;
  const Summary& summary_;
  ShownPartitions shown_;
  GpuNames names_;
  /// By node: the most cards that a partition offers in which a job cannot be preempted.
  std::vector<int64_t> safely_available_;
  std::vector<GpuKind> kinds_;
};

/// Gathers where a set of cards is, and then tells who waits for them.
class Outlook {
 public:
  explicit Outlook(const Snapshot& snapshot) : snapshot_(&snapshot) {}

  /// Jobs come to them through these partitions.
  void add(const Node& node, const GpuGroup& group, std::span<const size_t> partitions,
           bool user_may_use) {
    for (const size_t partition : partitions) {
      places_.emplace(partition, group.type);
      places_.emplace(partition, "");
    }
    if (!user_may_use) return;
    for (const size_t index : node.running) {
      const RunningJob& job = snapshot_->queue.running[index];
      if (job.end && surely_holds(job, node, group)) {
        next_free_ = std::min(next_free_.value_or(*job.end), *job.end);
      }
    }
  }

  void write_to(GpuTypeCount& count) const {
    const Queue& queue = snapshot_->queue;
    int64_t waiting = 0;
    for (const GpuDemand& demand : queue.demand) {
      const auto leads_here = [&](size_t partition) {
        return places_.contains({partition, demand.gpu_type});
      };
      if (std::ranges::any_of(queue.origins[demand.origin].partitions, leads_here)) {
        waiting += demand.gpus;
      }
    }
    count.waiting = waiting;
    count.next_free = next_free_;
  }

 private:
  const Snapshot* snapshot_;
  /// Each partition with each type that a job there could name, and with none.
  std::set<std::pair<size_t, std::string_view>> places_;
  std::optional<sys_seconds> next_free_;
};

/// An outlook for each name of a type or of a kind.
class Outlooks {
 public:
  explicit Outlooks(const Snapshot& snapshot) : snapshot_(snapshot) {}

  Outlook& operator[](std::string_view name) {
    return by_name_.try_emplace(name, snapshot_).first->second;
  }

  void write_to(auto& counts) {
    for (GpuTypeCount& count : counts) {
      (*this)[count.name].write_to(count);
    }
  }

 private:
  const Snapshot& snapshot_;
  std::map<std::string_view, Outlook> by_name_;
};

void add_outlook_in(const Snapshot& snapshot, PartitionSummary& partition) {
  const std::array own{snapshot.index_of(*partition.partition)};
  Outlooks types(snapshot);
  for (const NodeSummary& entry : partition.nodes) {
    if (!entry.node->in_service) continue;
    for (const GpuGroup& group : entry.node->gpu_groups) {
      types[group.type].add(*entry.node, group, own, partition.is_usable);
    }
  }
  types.write_to(partition.types);
}

}  // namespace

std::vector<GpuKind> count_gpu_kinds(const Snapshot& snapshot, const Summary& summary) {
  return KindCounter(snapshot, summary).run();
}

void add_outlook_by_type(const Snapshot& snapshot, Summary& summary) {
  if (!snapshot.queue.running_known) return;
  const ShownPartitions shown = shown_partitions(snapshot, summary);
  const GpuNames names(snapshot, summary);
  Outlooks types(snapshot);
  Outlooks kinds(snapshot);
  for (const ShownNode& entry : summary.nodes) {
    const Node& node = *entry.node;
    if (!node.in_service) continue;
    const bool user_may_use =
        std::ranges::any_of(node.partitions, [&](size_t index) { return is_usable(shown[index]); });
    for (const GpuGroup& group : node.gpu_groups) {
      types[group.type].add(node, group, node.partitions, user_may_use);
      kinds[names.of(node, group)].add(node, group, node.partitions, user_may_use);
    }
  }
  types.write_to(summary.types);
  kinds.write_to(summary.kinds);
  for (PartitionSummary& partition : summary.partitions) {
    add_outlook_in(snapshot, partition);
  }
}

}  // namespace cs
