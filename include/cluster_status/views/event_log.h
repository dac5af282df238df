// The event log in the forms that PM4Py and ProM read. `log` was made from `jobs`.
#pragma once

#include "cluster_status/mining/log.h"

namespace cs::views {

std::string log_csv(const mining::Log& log, const std::vector<LoggedJob>& jobs);
/// IEEE 1849.
std::string log_xes(const mining::Log& log, const std::vector<LoggedJob>& jobs);
/// OCEL 2.0 JSON, with jobs, workflows, users, accounts and partitions as objects.
std::string log_ocel(const mining::Log& log, const std::vector<LoggedJob>& jobs);

}  // namespace cs::views
