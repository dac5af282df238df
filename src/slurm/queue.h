// Everyone's jobs, from squeue.

#pragma once

#include <string_view>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/time.h"

namespace cs::slurm {

/// Where the counts take the user's own jobs from.
enum class OwnJobSource { Queue, Snapshot };

/// Adds the rows to the partitions' counts. A mock's rows may end after any column from the third
/// on. Only whole ones also fill the snapshot's `queue`.
void read_whole_queue(std::string_view text, OwnJobSource own_jobs, Snapshot& snapshot);

/// For a mock whose rows are short: adds waiting jobs from "%P|%T|%i|%Q|%S|%l|%Y|%r".
void read_mock_plans(std::string_view plans, std::string_view queue, Snapshot& snapshot);

/// For such a mock too: takes the running jobs from the snapshot's `all_jobs`.
void take_running_jobs_from_detail(Snapshot& snapshot);

/// The rows as jobs, for the history.
std::vector<Job> read_queue(std::string_view text, seconds utc_offset);

}  // namespace cs::slurm
