// A snapshot as the user asked to see it. It points into the snapshot, which must outlive it.

#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/availability.h"
#include "cluster_status/model/gpu_model.h"
#include "cluster_status/model/job_groups.h"
#include "cluster_status/model/job_rows.h"
#include "cluster_status/model/node.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/time.h"

namespace cs {

struct Selection {
  /// Empty shows all.
  std::vector<std::string> partitions;
  bool gpu_only = true;
  /// Labels by partition, as in "gpu=A100 80GB;old=V100".
  std::string models;
};

/// In place of a time for which cards stay free: no end is in sight.
inline constexpr seconds kNoEnd = seconds::max();

struct GpuTypeCount {
  std::string name;
  bool mig = false;
  /// Null where the nodes of this type differ.
  const GpuModel* model = nullptr;
  int64_t used = 0;
  int64_t available = 0;
  int64_t total = 0;
  /// The most available cards on one node.
  int64_t max_free_node = 0;
  /// As in `GpuCounts`.
  seconds available_for = 0s;
  /// How many cards the jobs ask for that compete for nodes and could take these. A job that could
  /// take several types counts for each. Empty where the queue does not tell.
  std::optional<int64_t> waiting;
  /// When the first job on these cards reaches its limit, on the nodes that the user may use.
  std::optional<sys_seconds> next_free;

  /// For people: the model's label, or else the site's name for the type.
  std::string_view label() const;
};

struct GpuLimit {
  int64_t cap = 0;
  /// How many more the user may take.
  int64_t left = 0;
  LimitHolder holder;
};

/// The cards on a set of nodes that are in service.
struct GpuCounts {
  int64_t gpu_used = 0;
  int64_t gpu_total = 0;
  /// The most available cards on one node.
  int64_t gpu_max_free_node = 0;
  Availability idle;
  /// The longest that any available card stays free of reservations and of the jobs ahead of the
  /// user's. May be `kNoEnd`.
  seconds available_for = 0s;
  std::vector<GpuTypeCount> types;
};

struct NodeSummary {
  const Node* node = nullptr;
  int64_t available = 0;
};

struct PartitionSummary : GpuCounts {
  const Partition* partition = nullptr;
  std::string name;
  std::string model;
  bool has_gpus = false;
  bool mig = false;
  /// False where the user may or may not be allowed in.
  bool access_known = true;
  /// It is open, and the user may submit to it.
  bool is_usable = false;
  /// The QOS that they may do so with.
  std::vector<std::string> qos_choices;
  /// The user's own word for its cards.
  std::string given_model;
  /// Set where it is tighter than what is available.
  std::optional<GpuLimit> limit;

  std::vector<NodeSummary> nodes;
  int64_t idle_nodes = 0;
  int64_t down_nodes = 0;
  int64_t cpu_used = 0;
  int64_t cpu_total = 0;
  int64_t mem_used = 0;
  int64_t mem_total = 0;
  /// What jobs can be given, and how much of that none has.
  int64_t mem_allocatable = 0;
  int64_t mem_unallocated = 0;
};

/// The cards of one model, whatever the site calls them and in whichever partitions they are. Its
/// `name` is the label for people.
struct GpuKind : GpuTypeCount {
  struct Share {
    /// An index into `Summary::partitions`.
    size_t partition = 0;
    int64_t used = 0;
    int64_t available = 0;
    int64_t total = 0;
    int64_t max_free_node = 0;
    bool is_preemptible = false;
  };

  /// Its `available` is that of the kind.
  Availability idle;
  /// Those of `available` that only a job that may be preempted can have.
  int64_t only_preemptible = 0;
  /// Cards that are in use, by jobs that the user could preempt.
  int64_t by_preempting = 0;
  /// On nodes that are out of service, and so not in `total`.
  int64_t out_of_service = 0;
  /// The site's names for it.
  std::vector<std::string> types;
  /// In the partitions that the user may use, the preemptible ones last.
  std::vector<Share> shares;

  bool is_only_preemptible() const {
    return !shares.empty() && std::ranges::all_of(shares, &Share::is_preemptible);
  }
};

/// A node once, with the best that any shown partition offers of it.
struct ShownNode {
  const Node* node = nullptr;
  Availability idle;
  seconds available_for = 0s;
};

/// A partition that the selection names, and that is not shown.
struct MissingPartition {
  enum class Cause { NotOnCluster, HasNoGpus };

  std::string name;
  Cause cause = Cause::NotOnCluster;
};

/// Its own counts take each node once, however many partitions it is in.
struct Summary : GpuCounts {
  std::vector<PartitionSummary> partitions;
  std::vector<ShownNode> nodes;
  /// The strongest first, and MIG slices last.
  std::vector<GpuKind> kinds;
  std::vector<MissingPartition> missing_partitions;
  /// How many shown nodes have `gpu_use_unknown`.
  int64_t nodes_of_unknown_use = 0;
  /// How many have `gpu_shares_unknown` and an available card.
  int64_t nodes_of_unknown_shares = 0;
  /// Coming or under way, on shown nodes. The soonest comes first.
  std::vector<const Reservation*> maintenance;
  JobRows jobs;
  JobGroups job_groups;
};

Summary summarize(const Snapshot& snapshot, const Selection& selection);

}  // namespace cs
