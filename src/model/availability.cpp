#include "cluster_status/model/availability.h"

#include <algorithm>
#include <numeric>
#include <string>

#include "cluster_status/model/queue.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs {
namespace {

bool is_own_label(const Snapshot& snapshot, const std::string& label) {
  if (label == snapshot.user || contains(snapshot.groups, label)) return true;
  return std::ranges::any_of(snapshot.associations, [&](const Association& association) {
    return association.account == label;
  });
}

bool is_held_exclusively(const Snapshot& snapshot, const Node& node, const Partition& partition) {
  if (node.fenced) return true;
  if (!node.owner.empty() && node.owner != snapshot.user) return true;
  if (!node.label.empty() && !is_own_label(snapshot, node.label)) return true;
  const bool needs_empty_node = partition.whole_nodes || snapshot.site.whole_nodes ||
                                (partition.one_user_per_node && node.owner.empty());
  return node.busy && needs_empty_node;
}

void keep_within(const ReservedPart& part, const Node& node, Room& room) {
  room.cpus = std::min(room.cpus, part.cpus);
  room.memory = std::min(room.memory, part.memory);
  room.reserved_gpus += std::max<int64_t>(0, node.gpu_total() - node.gpu_used() - part.gpus);
}

void keep_out_of(const ReservedPart& part, Room& room) {
  room.reserved_cpus += part.cpus;
  room.memory = std::max<int64_t>(0, room.memory - part.memory);
  room.reserved_gpus += part.gpus;
}

// Takes reserved cores out of the room. Returns whether reservations keep the job off the node.
bool apply_reservations(Room& room, const Snapshot& snapshot, const Node& node, sys_seconds from,
                        sys_seconds until, const Reservation* own) {
  bool reserved_for_others = false;
  bool inside_own = false;
  bool any_is_active = false;
  for (const size_t index : node.reservations) {
    const Reservation& reservation = snapshot.reservations[index];
    any_is_active = any_is_active || reservation.is_active_at(snapshot.now);
    if (reservation.start > until || reservation.end <= from) continue;

    const int64_t* cores = find_value(reservation.cores, node.name);
    if (const ReservedPart* part = find_value(reservation.parts, node.name)) {
      inside_own = inside_own || &reservation == own;
      if (&reservation == own) {
        keep_within(*part, node, room);
      } else if (own == nullptr) {
        keep_out_of(*part, room);
      }
    } else if (&reservation == own) {
      inside_own = true;
      // Which cores the running jobs have is unknown, so they count as the reserved ones.
      if (cores != nullptr) {
        room.cpus =
            std::clamp<int64_t>(*cores * node.threads_per_core - node.cpu_used, 0, room.cpus);
      }
      if (reservation.gpus_per_node > 0) {
        room.reserved_gpus += std::max<int64_t>(0, node.gpu_total() - reservation.gpus_per_node);
      }
    } else if (cores == nullptr) {
      reserved_for_others = true;
    } else if (own == nullptr) {
      room.reserved_cpus += *cores * node.threads_per_core;
      room.reserved_gpus += reservation.gpus_per_node;
    }
  }
  room.reserved_cpus = std::min(room.reserved_cpus, room.cpus);
  room.cpus -= room.reserved_cpus;

  const bool in_hidden_reservation = node.reserved && !any_is_active;
  return reserved_for_others || in_hidden_reservation || (own != nullptr && !inside_own);
}

// What the jobs of one partition hold of a node's CPUs. A shared CPU counts once for each job.
struct CpuHolders {
  int64_t own = 0;
  int64_t others = 0;
};

CpuHolders cpu_holders_on(const Snapshot& snapshot, const Node& node, const Partition& partition) {
  const Queue& queue = snapshot.queue;
  if (!queue.running_known) {
    const bool jobs_are_counted = snapshot.queue_known && !snapshot.site.hides_jobs;
    if (jobs_are_counted && partition.running == 0) return {.others = node.cpu_used};
    const int64_t most_jobs = jobs_are_counted ? partition.running : partition.jobs_per_cpu;
    return {.own = node.cpu_used * std::min(most_jobs, partition.jobs_per_cpu)};
  }

  CpuHolders holders;
  for (const size_t index : node.running) {
    const RunningJob& job = queue.running[index];
    const bool is_own =
        contains(queue.origins[job.origin].partitions, snapshot.index_of(partition));
    (is_own ? holders.own : holders.others) += job.cpus / job.nodes;
  }
  // Jobs that are newer than the queue may be its own.
  holders.own = std::max(holders.own, node.cpu_used - holders.others);
  return holders;
}

int64_t free_cpus_on(const Snapshot& snapshot, const Node& node, const Partition& partition) {
  int64_t cpus = node.cpu_usable - node.cpu_used;
  if (partition.jobs_per_cpu == 1 && !partition.max_cpus_per_node &&
      !partition.max_cpus_per_socket) {
    return std::max<int64_t>(0, cpus);
  }

  const CpuHolders holders = cpu_holders_on(snapshot, node, partition);
  if (partition.jobs_per_cpu > 1) {
    const int64_t shared = node.cpu_usable - holders.others;
    cpus = std::max(cpus, std::min(shared, shared * partition.jobs_per_cpu - holders.own));
  }
  if (partition.max_cpus_per_node) {
    cpus = std::min(cpus, *partition.max_cpus_per_node - holders.own);
  }
  if (partition.max_cpus_per_socket) {
    cpus = std::min(cpus, *partition.max_cpus_per_socket * node.sockets - holders.own);
  }
  return std::max<int64_t>(0, cpus);
}

// How many of the idle cards a job can have with that many CPUs.
int64_t cards_within_cpus(const JobDefaults& defaults, int64_t cpus, int64_t idle_cards) {
  if (defaults.cpus_per_gpu) return std::min(idle_cards, cpus / *defaults.cpus_per_gpu);
  return cpus >= defaults.cpus_per_task ? idle_cards : 0;
}

// How many cards a job can have with the memory that is left.
int64_t cards_within_memory(const Site& site, const Node& node, const JobDefaults& defaults,
                            int64_t memory, int64_t idle_cards) {
  if (!site.counts_memory) return idle_cards;
  if (defaults.mem_per_task) return memory >= *defaults.mem_per_task ? idle_cards : 0;
  if (defaults.mem_per_gpu) return memory / *defaults.mem_per_gpu;
  if (defaults.mem_per_cpu) {
    const int64_t cpus = memory / *defaults.mem_per_cpu;
    const int64_t least_cpus = site.whole_cores ? node.threads_per_core : 1;
    return cpus < least_cpus ? 0 : cards_within_cpus(defaults, cpus, idle_cards);
  }
  if (defaults.mem_per_node) return memory >= *defaults.mem_per_node ? idle_cards : 0;

  // With no default at all, a job takes the node's whole memory. A site whose settings were not
  // read most likely has a default.
  const bool has_enough = node.mem_allocated == 0 || (!site.described && memory > 0);
  return has_enough ? idle_cards : 0;
}

}  // namespace

int64_t Availability::blocked_total() const {
  return std::accumulate(blocked.begin(), blocked.end(), int64_t{0});
}

void Availability::limit_to(int64_t most, BlockCause cause) {
  const int64_t lost = std::max<int64_t>(0, available - most);
  available -= lost;
  blocked.at(static_cast<size_t>(cause)) += lost;
}

Availability& Availability::operator+=(const Availability& other) {
  available += other.available;
  for (size_t i = 0; i < blocked.size(); ++i) {
    blocked[i] += other.blocked[i];
  }
  return *this;
}

Room room_on(const Snapshot& snapshot, const Node& node, const Partition& partition,
             sys_seconds from, sys_seconds until, const Reservation* reservation) {
  Room room;
  room.cpus = free_cpus_on(snapshot, node, partition);
  room.full_memory = node.mem_allocatable();
  room.memory = node.mem_unallocated();
  for (const Withheld& part : node.withheld) {
    room.withheld_gpus += part.gpus;
    room.cpus = std::max<int64_t>(0, room.cpus - part.cpus);
    room.memory = std::max<int64_t>(0, room.memory - part.memory);
  }

  if (apply_reservations(room, snapshot, node, from, until, reservation)) {
    room.block = BlockCause::Reserved;
  } else if (is_held_exclusively(snapshot, node, partition)) {
    room.block = BlockCause::Exclusive;
  } else if (node.completing) {
    room.block = BlockCause::Completing;
  }
  return room;
}

JobDefaults defaults_for(const Snapshot& snapshot, const Partition& partition) {
  JobDefaults merged = partition.defaults;
  const JobDefaults& site = snapshot.site.defaults;

  // Memory by the CPU and by the node exclude each other, so each pair is inherited as one.
  if (!merged.mem_per_cpu && !merged.mem_per_node) {
    merged.mem_per_cpu = site.mem_per_cpu;
    merged.mem_per_node = site.mem_per_node;
  }
  if (!merged.max_mem_per_cpu && !merged.max_mem_per_node) {
    merged.max_mem_per_cpu = site.max_mem_per_cpu;
    merged.max_mem_per_node = site.max_mem_per_node;
  }
  if (!merged.mem_per_gpu) {
    merged.mem_per_gpu = site.mem_per_gpu;
  }
  if (!merged.cpus_per_gpu) {
    merged.cpus_per_gpu = site.cpus_per_gpu;
  }

  // Where there is a maximum and no default, a job gets the maximum.
  if (!merged.mem_per_cpu && !merged.mem_per_node) {
    merged.mem_per_cpu = merged.max_mem_per_cpu;
    merged.mem_per_node = merged.max_mem_per_node;
  }
  return merged;
}

Availability availability_on(const Snapshot& snapshot, const Node& node, const Partition& partition,
                             bool user_is_admitted) {
  Availability idle{.available = node.gpu_total() - node.gpu_used()};
  if (idle.available == 0) return idle;

  const auto withhold = [&](BlockCause cause) {
    idle.limit_to(std::max<int64_t>(0, idle.available - node.gpus_withheld(cause)), cause);
  };

  withhold(BlockCause::Closed);
  if (!partition.open) {
    idle.limit_to(0, BlockCause::Closed);
  }
  if (!user_is_admitted || partition.needs_reservation || partition.refuses_gpu_jobs) {
    idle.limit_to(0, BlockCause::NotAllowed);
  }
  const Room room = room_on(snapshot, node, partition, snapshot.now, snapshot.now);
  idle.limit_to(std::max<int64_t>(0, idle.available - room.reserved_gpus), BlockCause::Reserved);
  withhold(BlockCause::Reserved);
  if (room.block) {
    idle.limit_to(0, *room.block);
  }
  withhold(BlockCause::Exclusive);
  withhold(BlockCause::NoCpu);

  const JobDefaults defaults = defaults_for(snapshot, partition);
  if (node.cpu_total > 0) {
    const int64_t with_free_cpus = cards_within_cpus(defaults, room.cpus, idle.available);
    const int64_t with_reserved_cpus_too =
        cards_within_cpus(defaults, room.cpus + room.reserved_cpus, idle.available);
    const int64_t lost_to_reservation = with_reserved_cpus_too - with_free_cpus;
    idle.limit_to(idle.available - lost_to_reservation, BlockCause::Reserved);
    idle.limit_to(with_free_cpus, BlockCause::NoCpu);
  }
  idle.limit_to(cards_within_memory(snapshot.site, node, defaults, room.memory, idle.available),
                BlockCause::NoMemory);
  withhold(BlockCause::Planned);
  return idle;
}

}  // namespace cs
