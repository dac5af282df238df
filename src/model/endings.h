// Telling the user how jobs have ended: each once, and an array when its last task has.

#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "cluster_status/model/changes.h"
#include "cluster_status/text/time.h"

namespace cs {

/// Nothing for an ending that is no news.
std::optional<Event::Kind> ending_event(JobState state);

/// Marks the ended jobs that pass the test as told, and gives their events.
std::vector<Event> tell_endings(JobMemory& memory,
                                const std::function<bool(const TrackedJob&)>& is_ready);

/// Takes back the events of failures whose error line is about to be read, for a minute at most.
void hold_back_unexplained(std::vector<Event>& events, JobMemory& memory, const Snapshot& snapshot);

}  // namespace cs
