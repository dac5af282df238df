#pragma once

#include <string>
#include <vector>

#include "cluster_status/mining/analysis.h"
#include "cluster_status/mining/event_log.h"

namespace cs::mining {

/// The sections of the page that need jobs, and not only a log. There is at least one job.
std::string job_sections_html(const Analysis& analysis, const std::vector<LoggedJob>& jobs);

}  // namespace cs::mining
