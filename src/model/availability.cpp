#include "cluster_status/model/availability.h"

#include <numeric>

namespace cs {
namespace {

bool label_is_ours(const Snapshot& snapshot, const std::string& label) {
  return label == snapshot.user || has(snapshot.groups, label) ||
         any(snapshot.associations, [&](const Association& association) { return association.account == label; });
}

bool exclusive(const Snapshot& snapshot, const Node& node, const Partition& partition) {
  if (node.fenced || (!node.owner.empty() && node.owner != snapshot.user)) return true;
  if (!node.label.empty() && !label_is_ours(snapshot, node.label)) return true;
  return node.busy &&
         (partition.whole_nodes || snapshot.site.whole_nodes || (partition.one_user_a_node && node.owner.empty()));
}

// How many cards a job can have within the memory left.
Int memory_bound(const Snapshot& snapshot, const Node& node, const Defaults& defaults, const Room& room, Int cards) {
  if (!snapshot.site.counts_memory) return cards;
  if (defaults.mem_per_gpu) return room.memory / *defaults.mem_per_gpu;
  const Int least_cpus = snapshot.site.whole_cores ? node.threads_per_core : 1;
  if (defaults.mem_per_cpu) {
    const Int cpus = room.memory / *defaults.mem_per_cpu;
    return cpus < least_cpus ? 0 : defaults.cpus_per_gpu ? cpus / *defaults.cpus_per_gpu : cards;
  }
  if (defaults.mem_per_node) return room.memory >= *defaults.mem_per_node ? cards : 0;
  // With no default at all, a job takes the node's whole memory.
  return node.mem_allocated == 0 || (!snapshot.site.described && room.memory > 0) ? cards : 0;
}

}  // namespace

Int Availability::blocked_total() const { return std::accumulate(blocked.begin(), blocked.end(), Int{0}); }

Availability& Availability::operator+=(const Availability& other) {
  available += other.available;
  for (size_t i = 0; i < blocked.size(); ++i) blocked[i] += other.blocked[i];
  return *this;
}

Room room_on(const Snapshot& snapshot, const Node& node, const Partition& partition, Int until,
             const Reservation* reservation) {
  Room room;
  room.cpus = std::max<Int>(0, node.cpu_usable - node.cpu_used);
  room.full_memory = std::max<Int>(0, node.mem_total - node.mem_set_aside);
  room.memory = std::max<Int>(0, room.full_memory - node.mem_allocated);
  bool reserved = false;
  bool inside = false;
  bool flag_explained = false;
  for (const size_t index : node.reservations) {
    const Reservation& other = snapshot.reservations[index];
    flag_explained = flag_explained || (other.start <= snapshot.now && snapshot.now < other.end);
    if (other.start > until || other.end <= snapshot.now) continue;
    const auto cores = other.cores.find(node.name);
    const bool partial = cores != other.cores.end();
    if (&other == reservation) {
      inside = true;
      // Which cores the running jobs have is unknown, so they count as the reserved ones.
      if (partial)
        room.cpus = std::max<Int>(0, std::min(room.cpus, cores->second * node.threads_per_core - node.cpu_used));
    } else if (partial) {
      if (reservation == nullptr) room.reserved_cpus += cores->second * node.threads_per_core;
    } else {
      reserved = true;
    }
  }
  room.reserved_cpus = std::min(room.reserved_cpus, room.cpus);
  room.cpus -= room.reserved_cpus;
  if (partition.max_cpus_per_node)
    room.cpus = std::clamp<Int>(*partition.max_cpus_per_node - node.cpu_used, 0, room.cpus);

  if (reserved || (node.reserved && !flag_explained) || (reservation != nullptr && !inside)) {
    room.block = Block::Reserved;
  } else if (exclusive(snapshot, node, partition)) {
    room.block = Block::Exclusive;
  } else if (node.completing) {
    room.block = Block::Completing;
  }
  return room;
}

Defaults defaults_for(const Snapshot& snapshot, const Partition& partition) {
  Defaults merged = partition.defaults;
  const Defaults& site = snapshot.site.defaults;
  if (!merged.mem_per_cpu && !merged.mem_per_node) {
    merged.mem_per_cpu = site.mem_per_cpu;
    merged.mem_per_node = site.mem_per_node;
  }
  if (!merged.max_mem_per_cpu && !merged.max_mem_per_node) {
    merged.max_mem_per_cpu = site.max_mem_per_cpu;
    merged.max_mem_per_node = site.max_mem_per_node;
  }
  if (!merged.mem_per_gpu) merged.mem_per_gpu = site.mem_per_gpu;
  if (!merged.cpus_per_gpu) merged.cpus_per_gpu = site.cpus_per_gpu;
  if (!merged.mem_per_cpu && !merged.mem_per_node) {
    merged.mem_per_cpu = merged.max_mem_per_cpu;
    merged.mem_per_node = merged.max_mem_per_node;
  }
  return merged;
}

Availability availability(const Snapshot& snapshot, const Node& node, const Partition& partition, bool allowed) {
  Availability result;
  result.available = node.gpu_total() - node.gpu_used();
  if (result.available == 0) return result;
  const auto keep = [&](Int most, Block cause) {
    const Int lost = std::max<Int>(0, result.available - most);
    result.available -= lost;
    result.blocked[static_cast<size_t>(cause)] += lost;
  };
  if (!partition.open) keep(0, Block::Closed);
  if (!allowed || partition.needs_reservation) keep(0, Block::NotAllowed);

  const Room room = room_on(snapshot, node, partition, snapshot.now);
  if (room.block) keep(0, *room.block);
  const Defaults defaults = defaults_for(snapshot, partition);
  const auto cpu_bound = [&](Int cpus) {
    return defaults.cpus_per_gpu ? cpus / *defaults.cpus_per_gpu : cpus > 0 ? result.available : 0;
  };
  if (node.cpu_total > 0) {
    const Int lost_to_reservation = std::min(result.available, cpu_bound(room.cpus + room.reserved_cpus)) -
                                    std::min(result.available, cpu_bound(room.cpus));
    keep(result.available - lost_to_reservation, Block::Reserved);
    keep(cpu_bound(room.cpus), Block::NoCpu);
  }
  keep(memory_bound(snapshot, node, defaults, room, result.available), Block::NoMemory);
  if (node.planned) keep(0, Block::Planned);
  return result;
}

}  // namespace cs
