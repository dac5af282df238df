// The schedulers that there are. Only the source of this header knows them by name.

#pragma once

#include <span>
#include <string_view>

#include "cluster_status/model/failure.h"
#include "cluster_status/model/job_trace.h"
#include "cluster_status/scheduler/compute_node.h"
#include "cluster_status/scheduler/saved_log.h"
#include "cluster_status/scheduler/scheduler.h"

namespace cs::scheduler {

/// In the order in which they are looked for.
std::span<const Scheduler* const> known_schedulers();
/// The one that a cluster is taken to run until it has been asked.
const Scheduler& default_scheduler();
/// Null for any other word than a scheduler's key.
const Scheduler* scheduler_with_key(std::string_view key);

/// For `Query::detection`.
std::string_view detection_code();
/// Set where the detection has named a scheduler that we know of, and do not support.
Failure failure_if_unsupported(std::string_view detected);

// The rest works only with Slurm.

const ComputeNode& own_compute_node();

/// By its first lines.
bool looks_like_saved_log(std::string_view text);
// These two throw `UsageError`, naming the file and the line.
/// Adds the jobs' waits, with their ids.
void read_saved_waits(const SavedLog& log, JobTrace& trace);
SavedLogGaps read_saved_jobs(const SavedLog& log, const SavedJobReceiver& receive);

}  // namespace cs::scheduler
