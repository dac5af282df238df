// Words for one way to submit a job.

#pragma once

#include <string>
#include <vector>

#include "cluster_status/model/fit.h"
#include "cluster_status/model/request.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/wait_account.h"

namespace cs::views {

/// Whether nothing hides a job that could go first.
bool are_plans_known(const Snapshot& snapshot);

std::vector<std::string> model_labels(const FitOption& option);

/// What the user should know before they submit it. `asked` is their own request.
std::vector<std::string> option_notes(const FitOption& option, const Request& asked,
                                      const Snapshot& snapshot);

/// Such as "with 2 GPUs".
std::string change_text(const Alternative& alternative);
/// Such as "now, with a limit of 3h: H100 80G, room on n1".
std::string job_change_text(const JobChange& change, const Snapshot& snapshot);

/// Such as "in about 9h (01:10)".
std::string estimate_text(const StartEstimate& estimate, const Snapshot& snapshot);

}  // namespace cs::views
