#pragma once

#include "cluster_status/model/snapshot.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/scheduler/scheduler.h"

namespace cs::pbs {

Snapshot read_pbs_capture(const scheduler::Capture& capture, const scheduler::ReadingHints& hints);

/// Whether the server keeps jobs that have ended. One that was not read may.
bool keeps_job_history(const scheduler::Capture& capture);

}  // namespace cs::pbs
