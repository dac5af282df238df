// What mining found, as the panels of a page.

#pragma once

#include <string>
#include <vector>

#include "cluster_status/mining/analysis.h"
#include "cluster_status/mining/event_log.h"

namespace cs::mining {

inline constexpr const char* kReportTitle = "Job flow";

struct Download {
  std::string name;
  std::string address;
};

/// What cannot be drawn becomes a note of the analysis.
std::string report_html(Analysis& analysis, const std::vector<LoggedJob>& jobs,
                        const std::vector<Download>& downloads);

}  // namespace cs::mining
