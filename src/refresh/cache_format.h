#pragma once

#include <string>
#include <string_view>

#include "cluster_status/model/changes.h"
#include "state.h"

namespace cs::refresh {

// The cache's two JSON files. Text that cannot be read is as if nothing had happened yet.
//
// The cache is disposable. But a menu that was started before an upgrade goes on sharing it with
// the new binary, and each would forget the other's pacing and refusals if a key were renamed.

std::string state_to_text(const State& state);
State state_from_text(std::string_view text);

std::string memory_to_text(const JobMemory& memory);
JobMemory memory_from_text(std::string_view text);

/// The memory's folded jobs are stored apart from it, since they are many and seldom change.
std::string folded_jobs_to_text(const FoldedJobs& folded);
FoldedJobs folded_jobs_from_text(std::string_view text);

}  // namespace cs::refresh
