// Which idle cards Slurm would grant this user now, and what stands in the way of the rest.
#pragma once

#include <array>

#include "cluster_status/model/snapshot.h"

namespace cs {

/// In the order in which they apply.
enum class Block { Closed, NotAllowed, Reserved, Exclusive, Completing, NoCpu, NoMemory, Planned };
inline constexpr std::array<View, 8> kBlockNames{"closed",     "not_allowed", "reserved",  "exclusive",
                                                 "completing", "no_cpu",      "no_memory", "planned"};

struct Availability {
  Int available = 0;
  /// By `Block`.
  std::array<Int, kBlockNames.size()> blocked{};
  Int blocked_total() const;
  Availability& operator+=(const Availability& other);
};

/// What a node has left for a job in a partition.
struct Room {
  /// What keeps every job off the node, if anything. A planned node is not among these.
  std::optional<Block> block;
  Int cpus = 0;
  /// Idle, but in a reservation of cores.
  Int reserved_cpus = 0;
  Int memory = 0;
  /// All the memory that a job can ever get here.
  Int full_memory = 0;
};

/// For a job from now until `until`, inside `reservation` if that is not null.
Room room_on(const Snapshot& snapshot, const Node& node, const Partition& partition, Int until,
             const Reservation* reservation = nullptr);

/// The partition's defaults, with the site's where it has none.
Defaults defaults_for(const Snapshot& snapshot, const Partition& partition);

/// For a short job with default CPUs and memory. The node is in service.
Availability availability(const Snapshot& snapshot, const Node& node, const Partition& partition, bool allowed);

}  // namespace cs
