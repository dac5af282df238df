#pragma once

#include <string_view>

#include "cluster_status/model/snapshot.h"
#include "cluster_status/scheduler/capture.h"

namespace cs::slurm {

/// Runs each reader on its section. `user` serves where the capture does not say who that is.
Snapshot read_slurm_capture(const scheduler::Capture& capture, std::string_view user);

}  // namespace cs::slurm
