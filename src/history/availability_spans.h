// How many GPUs were available when, by partition and by type.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cluster_status/history/observation.h"
#include "cluster_status/history/records.h"
#include "cluster_status/text/time.h"
#include "database.h"

namespace cs::history {

void record_availability(Database& database, int64_t cluster, const Observation& observation);

AvailabilityHistory read_availability(Database& database, int64_t cluster, sys_seconds since);
/// The file has format 3 or later.
std::vector<GpuTypeHistory> read_type_availability(Database& database, int64_t cluster,
                                                   sys_seconds since);

/// The end of the whole cluster's last span.
std::optional<sys_seconds> last_watched(Database& database, int64_t cluster);

}  // namespace cs::history
