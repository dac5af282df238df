// Telling the user how jobs have ended: each once, and an array when its last task has.

#pragma once

#include <functional>
#include <vector>

#include "cluster_status/model/changes.h"
#include "cluster_status/text/time.h"

namespace cs {

/// Marks the ended jobs that pass the test as told, and gives their events.
std::vector<Event> tell_endings(JobMemory& memory,
                                const std::function<bool(const TrackedJob&)>& is_ready);

/// Takes back the events of failures whose error line is about to be read, for a minute at most.
void hold_back_unexplained(std::vector<Event>& events, JobMemory& memory, sys_seconds now);

}  // namespace cs
