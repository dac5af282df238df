#pragma once

#include "cluster_status/model/snapshot.h"
#include "cluster_status/scheduler/capture.h"

namespace cs::pbs {

scheduler::Capture anonymise_pbs_capture(const scheduler::Capture& capture,
                                         const Snapshot& snapshot);

}  // namespace cs::pbs
