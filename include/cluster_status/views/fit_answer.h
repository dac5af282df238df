// What `fit` prints.

#pragma once

#include <string>
#include <vector>

#include "cluster_status/scheduler/cluster_fit.h"
#include "cluster_status/text/json.h"

namespace cs::views {

ordered_json fit_json(const std::vector<scheduler::ClusterFit>& answers);
std::string fit_text(const std::vector<scheduler::ClusterFit>& answers);

/// Those about the request, each once.
std::vector<std::string> submission_warnings(const std::vector<scheduler::ClusterFit>& answers);

}  // namespace cs::views
