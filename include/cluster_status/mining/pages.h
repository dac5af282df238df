// The pages about the job flow.

#pragma once

#include <string>
#include <vector>

#include "cluster_status/mining/analysis.h"
#include "cluster_status/mining/event_log.h"
#include "cluster_status/web/route.h"

namespace cs::mining {

/// One file that needs nothing else. The logs and the net are in it for downloading.
std::string standalone_page(Analysis analysis, const std::vector<LoggedJob>& jobs,
                            CaseNotion notion);

/// The server's pages, and its downloads.
std::vector<web::Route> served_routes();

}  // namespace cs::mining
