#pragma once

#include <vector>

#include "cluster_status/config/settings.h"
#include "cluster_status/doctor/checks.h"
#include "cluster_status/model/report.h"

namespace cs::doctor {

/// Follows the way to one cluster, and lays the report's failure at the step where it arose.
std::vector<Check> check_cluster(const Settings& settings, const Report& report);

}  // namespace cs::doctor
