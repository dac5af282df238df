#pragma once

#include "cluster_status/model/snapshot.h"
#include "cluster_status/scheduler/capture.h"

namespace cs::slurm {

/// `scheduler::Scheduler::anonymise` has the contract.
scheduler::Capture anonymise_slurm_capture(const scheduler::Capture& capture,
                                           const Snapshot& snapshot);

}  // namespace cs::slurm
