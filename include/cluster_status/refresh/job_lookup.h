#pragma once

#include <string_view>

#include "cluster_status/model/job_choice.h"
#include "cluster_status/model/report.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/refresh/reading.h"

namespace cs::refresh {

/// Adds to the report all that the accounting knows of one job or array, however long ago it ended.
/// False where there is an accounting, and it gave no answer.
bool add_job_from_accounting(const Cluster& cluster, std::string_view id, Report& report);

/// Whether the accounting may know more of it than a refresh has read: tasks that ended over a day
/// ago, earlier runs, or how it was submitted.
bool is_partly_known(const ChosenJob& chosen, const Snapshot& snapshot);

}  // namespace cs::refresh
