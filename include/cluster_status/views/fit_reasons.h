#pragma once

#include <string>

#include "cluster_status/model/fit.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/terms.h"

namespace cs::views {

/// Why a request does not fit in a partition, and the nearest requests that do.
std::string rejection_text(const FitRejection& rejection, const Snapshot& snapshot,
                           const SchedulerTerms& terms);

}  // namespace cs::views
