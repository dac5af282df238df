#pragma once

#include "cluster_status/model/snapshot.h"

namespace cs::slurm {

/// Backfill plans a job that waits in several partitions once in each, and squeue shows only one of
/// those plans. This adds the others where they leave a trace: a plan that starts at a moment at
/// which nothing that we know of ends.
void add_hidden_plans(Snapshot& snapshot);

}  // namespace cs::slurm
