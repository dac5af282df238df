// The user's own jobs, from squeue.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/text/time.h"

namespace cs::slurm {

/// The names of the columns of the user's jobs, in order.
std::vector<std::string> own_jobs_columns();
/// The argument of squeue's -O.
std::string own_jobs_format();
/// The same columns for its -o, for versions before 20.11. Those that it lacks stay empty.
std::string old_own_jobs_format();

std::vector<Job> read_own_jobs(std::string_view text, seconds utc_offset);

/// A mock's "%i|%j|%P|%M|%l|%N|%b".
std::vector<Job> read_mock_jobs(std::string_view text);

}  // namespace cs::slurm
