// What `fit` prints. `scheduler` is the one whose flags the submissions are in.

#pragma once

#include <string>
#include <vector>

#include "cluster_status/scheduler/cluster_fit.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/text/json.h"

namespace cs::views {

ordered_json fit_json(const std::vector<scheduler::ClusterFit>& answers,
                      const scheduler::Scheduler& scheduler);
std::string fit_text(const std::vector<scheduler::ClusterFit>& answers,
                     const scheduler::Scheduler& scheduler);

/// Those about the request, each once.
std::vector<std::string> submission_warnings(const std::vector<scheduler::ClusterFit>& answers);

}  // namespace cs::views
