// What `jobs` prints.

#pragma once

#include <cstdint>
#include <string>

#include "cluster_status/model/report.h"
#include "cluster_status/text/json.h"

namespace cs::views {

/// The jobs on the clusters that could be read, in lines no wider than `width`.
std::string jobs_table(const Overview& overview, int64_t width);
ordered_json jobs_json(const Overview& overview);

}  // namespace cs::views
