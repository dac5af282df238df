#pragma once

#include "cluster_status/model/snapshot.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/scheduler/scheduler.h"

namespace cs::slurm {

/// Runs each reader on its section. `user` serves where the capture does not say who that is.
Snapshot read_slurm_capture(const scheduler::Capture& capture,
                            const scheduler::ReadingHints& hints);

}  // namespace cs::slurm
