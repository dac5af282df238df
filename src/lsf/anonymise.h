#pragma once

#include "cluster_status/model/snapshot.h"
#include "cluster_status/scheduler/capture.h"

namespace cs::lsf {

/// It keeps the layout of each table, since we have yet to see much of it.
scheduler::Capture anonymise_lsf_capture(const scheduler::Capture& capture,
                                         const Snapshot& snapshot);

}  // namespace cs::lsf
