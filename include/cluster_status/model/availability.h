// Which idle cards the scheduler would grant this user now, and what stands in the way of the rest.

#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "cluster_status/model/block_cause.h"
#include "cluster_status/model/node.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/time.h"

namespace cs {

/// Idle cards: those that can be had, and the others by cause.
struct Availability {
  int64_t available = 0;
  /// By `BlockCause`.
  std::array<int64_t, kBlockCauses.size()> blocked{};

  int64_t blocked_by(BlockCause cause) const { return blocked.at(static_cast<size_t>(cause)); }
  int64_t blocked_total() const;
  /// Counts the available cards beyond `most` as blocked by the cause.
  void limit_to(int64_t most, BlockCause cause);
  Availability& operator+=(const Availability& other);
};

/// What a node has left for a job in a partition. Memory is in MiB.
struct Room {
  /// What keeps every job off the node, if anything. Being planned is not among these.
  std::optional<BlockCause> block;
  int64_t cpus = 0;
  // Idle, but in a reservation of a part of the node.
  int64_t reserved_cpus = 0;
  int64_t reserved_gpus = 0;
  /// Idle, but among `Node::withheld`.
  int64_t withheld_gpus = 0;
  int64_t memory = 0;
  /// All the memory that a job can ever get here.
  int64_t full_memory = 0;
};

/// For a job from `from` until `until`, inside `reservation` if that is not null.
Room room_on(const Snapshot& snapshot, const Node& node, const Partition& partition,
             sys_seconds from, sys_seconds until, const Reservation* reservation = nullptr);

/// The partition's defaults, with the site's where it has none.
JobDefaults defaults_for(const Snapshot& snapshot, const Partition& partition);

/// For a short job with default CPUs and memory, and before any plans. The node is in service.
Availability availability_on(const Snapshot& snapshot, const Node& node, const Partition& partition,
                             bool user_is_admitted);

}  // namespace cs
