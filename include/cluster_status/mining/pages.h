// The pages about the job flow.

#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "cluster_status/mining/analysis.h"
#include "cluster_status/mining/event_log.h"
#include "cluster_status/net/http.h"
#include "cluster_status/refresh/clusters.h"

namespace cs::mining {

/// One file that needs nothing else. The logs and the net are in it for downloading.
std::string standalone_page(Analysis analysis, const std::vector<LoggedJob>& jobs,
                            CaseNotion notion);

using MiningPage = std::function<net::HttpResponse(const refresh::ChosenClusters& clusters,
                                                   const net::Parameters& parameters)>;

/// The server's pages, by path.
std::map<std::string, MiningPage> served_pages();

}  // namespace cs::mining
