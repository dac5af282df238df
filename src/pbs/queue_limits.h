#pragma once

#include <string_view>
#include <vector>

#include "cluster_status/model/limit.h"
#include "records.h"

namespace cs::pbs {

/// Those that the queue and the server put on the user's jobs in that queue. What the user has in
/// use is left to be counted. Limits of groups and projects are not read, as nothing tells their
/// use.
std::vector<Limit> read_limits(const Record& queue, const Record& server, std::string_view user);

}  // namespace cs::pbs
