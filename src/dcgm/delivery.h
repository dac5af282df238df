#pragma once

#include <string>

#include "cluster_status/scheduler/compute_node.h"

namespace cs::dcgm {

/// Writes dcgmi's report into the job's folder, and as JSON into `json_dir` unless that is empty.
/// It logs what fails.
void deliver_report(const scheduler::HookJob& job, const std::string& text,
                    const std::string& json_dir);

}  // namespace cs::dcgm
