#pragma once

#include <vector>

#include "cluster_rows.h"
#include "cluster_status/history/records.h"
#include "database.h"

namespace cs::history {

/// `Store::jobs` has the contract.
std::vector<LoggedJob> read_logged_jobs(Database& database, const std::vector<ClusterRow>& clusters,
                                        const JobFilter& filter);

JobNames read_job_names(Database& database, const std::vector<ClusterRow>& clusters);

}  // namespace cs::history
