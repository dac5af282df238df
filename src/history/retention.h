#pragma once

#include <vector>

#include "cluster_status/history/store.h"
#include "cluster_status/text/time.h"
#include "database.h"

namespace cs::history {

/// Forgets one cluster's old records, at most once an hour. `Store::tidy` has the contract.
void apply_retention(Database& database, const RetentionWish& own,
                     const std::vector<RetentionWish>& others, sys_seconds now,
                     const AddressOf& address_of);

}  // namespace cs::history
