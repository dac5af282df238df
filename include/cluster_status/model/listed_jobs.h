// For a scheduler whose short list of the queue tells little: what follows from lists of whole
// jobs.

#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "cluster_status/model/job.h"
#include "cluster_status/model/node.h"
#include "cluster_status/model/snapshot.h"

namespace cs {

using NodesByName = std::unordered_map<std::string_view, Node*>;
NodesByName nodes_by_name(Snapshot& snapshot);

/// Adds that many tasks to the partition's counts of running, pending and own jobs.
void count_tasks_in(Partition& partition, JobState state, int64_t tasks, bool are_own);

/// Sets `Job::competing_tasks` of a waiting job.
void count_competing_tasks(Job& job);

/// Fills the snapshot's `queue` from `all_jobs` if those were read, and else from the user's own.
/// The order of the waiting jobs stays unknown, so each counts as ahead of a new one.
void fill_queue_from_jobs(Snapshot& snapshot, bool all_jobs_were_read);

/// Turns `Job::cards_by_node` into `Job::held_cards` on each node where the job has all the cards
/// that are in use, and it is known which those are.
void name_certain_cards(Snapshot& snapshot);

/// Sets what the user's jobs take of each limit that a partition puts on them.
void count_own_use_of_partitions(Snapshot& snapshot);

}  // namespace cs
