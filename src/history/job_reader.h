#pragma once

#include <string_view>
#include <vector>

#include "cluster_status/history/records.h"
#include "database.h"

namespace cs::history {

/// `Store::jobs` has the contract.
std::vector<LoggedJob> read_logged_jobs(Database& database, std::string_view host,
                                        const JobFilter& filter);

}  // namespace cs::history
