#pragma once

#include <string>

#include "cluster_status/model/fit.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/terms.h"

namespace cs::views {

enum class Hints { Hidden, Shown };

/// `never` is for one that no wait lifts.
std::string refusal_text(const Refusal& refusal, bool never, const SchedulerTerms& terms);

/// When a request might start in a partition and why not now. The hints are the nearest requests
/// that do start.
std::string rejection_text(const FitRejection& rejection, const Snapshot& snapshot,
                           const SchedulerTerms& terms, Hints hints);

}  // namespace cs::views
