// From what the user typed to a settled submission. Both throw `UsageError`.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/scheduler/submission.h"

namespace cs::scheduler {

/// The words are a shorthand, the scheduler's flags and a job script, in any mix. `submission`
/// comes with what our own flags have set.
void read_submission(const Scheduler& scheduler, const std::vector<std::string>& words,
                     Submission& submission);

/// The same from one line of a setting, which names no script.
Submission read_request(const Scheduler& scheduler, std::string_view text);

}  // namespace cs::scheduler
