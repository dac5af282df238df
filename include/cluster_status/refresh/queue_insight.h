// What is asked or worked out only when the user wants to know why, who, or how long.

#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/model/job_trace.h"
#include "cluster_status/model/report.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/wait_estimate.h"
#include "cluster_status/model/wait_forecast.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/views/wait_facts.h"

namespace cs::refresh {

/// Everyone's jobs in the reading. Null where it does not tell what they ask for.
std::shared_ptr<const std::vector<Job>> everyones_jobs(const Cluster& cluster,
                                                       const Reading& reading);

/// The jobs from which to count who holds what.
struct HolderJobs {
  /// Null where the reading tells too little.
  std::shared_ptr<const std::vector<Job>> jobs;
  /// They are the user's alone, since the others' are hidden or could not be read.
  bool lacks_others = false;
};

HolderJobs holder_jobs(const Cluster& cluster, const Reading& reading);

/// The latest jobs of the history, with our names for their cards. Nothing where none was
/// recorded. Throws `std::runtime_error` when the history cannot be used.
std::optional<WaitEvidence> load_wait_evidence(const Cluster& cluster, const Report& report,
                                               TraceExtent extent);

/// One for each question, or none where there is no history. A fault in that becomes a warning.
std::vector<WaitForecast> forecast_from_history(const Cluster& cluster, Report& report,
                                                std::vector<WaitQuestion> questions);

/// Gives the first few of the user's waiting jobs their usual wait. With an id, only that job or
/// array.
void add_usual_waits(const Cluster& cluster, Report& report, std::string_view id = "");

/// It asks the scheduler once, for the job's request and for the priorities around it.
views::WaitFacts fetch_wait_facts(const Cluster& cluster, const Snapshot& snapshot, const Job& job);

}  // namespace cs::refresh
