// What `fit` prints. `scheduler` is the one whose flags the submission is in.

#pragma once

#include <string>
#include <vector>

#include "cluster_status/model/cluster_fit.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/scheduler/submission.h"
#include "cluster_status/text/json.h"

namespace cs::views {

ordered_json fit_json(const std::vector<ClusterFit>& answers,
                      const scheduler::Submission& submission,
                      const scheduler::Scheduler& scheduler);

std::string fit_text(const std::vector<ClusterFit>& answers,
                     const scheduler::Submission& submission,
                     const scheduler::Scheduler& scheduler);

}  // namespace cs::views
