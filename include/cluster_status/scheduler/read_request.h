// From what the user typed to a request. Each function throws `UsageError` for what it cannot read.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/request.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/scheduler/submission.h"

namespace cs::scheduler {

/// The arguments of `fit`: our shorthand, the scheduler's flags and a job script, in any mix. As at
/// a real submission, the flags win over the script.
Submission read_submission(const Scheduler& scheduler, const std::vector<std::string>& words);

/// The same without a script, as NOTIFY_FIT has it.
Request read_request(const Scheduler& scheduler, std::string_view text);

}  // namespace cs::scheduler
