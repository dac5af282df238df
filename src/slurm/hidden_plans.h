#pragma once

#include "cluster_status/model/snapshot.h"

namespace cs::slurm {

/// Backfill plans a job that waits in several partitions once in each, and squeue shows only one of
/// those plans, or a mix of two. This adds the others where they leave a trace: a plan that starts
/// when nothing that we know of ends, or two that start together on one node.
void add_hidden_plans(Snapshot& snapshot);

}  // namespace cs::slurm
