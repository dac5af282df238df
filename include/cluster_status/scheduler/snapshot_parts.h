// The steps from a capture to a snapshot that are the same for more than one scheduler.

#pragma once

#include <string_view>

#include "cluster_status/model/snapshot.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/text/time.h"

namespace cs::scheduler {

/// The value on the line "KEY=..." of `kIdentity`.
std::string_view identity_value(std::string_view identity, std::string_view key);

/// With the cluster's clock and the user. Without `kClock`, that clock is taken to be ours.
Snapshot begin_snapshot(const Capture& capture, std::string_view user);

/// How long before the nodes the user's jobs were read.
seconds lag_of_own_jobs(const Capture& capture);
/// Adds that to the running jobs, since all of a snapshot's clocks hold at the moment of its nodes.
void advance_job_clocks(const Capture& capture, Snapshot& snapshot);
/// Whether the user's own list knows their jobs better than the whole queue does.
bool own_jobs_correct_queue(const Capture& capture);

/// The last steps for PBS and LSF, once the user's and everyone's jobs are in the snapshot: what
/// follows from those for limits, plans, cards and the causes of waits.
void finish_listed_jobs(const Capture& capture, Snapshot& snapshot);

/// For a scheduler that does not list a node's partitions, once its reader has worked them out. It
/// applies the setting QUEUE_NODES, puts the partitions in the order of their first node, hides
/// those with none, and warns of cards that are in none.
void settle_partitions(std::string_view queue_nodes, Snapshot& snapshot);

}  // namespace cs::scheduler
