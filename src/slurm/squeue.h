// The user's own jobs, from squeue.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/text/time.h"
#include "job_outline.h"

namespace cs::slurm {

/// The names of the columns of the user's jobs, in order.
std::vector<std::string> own_jobs_columns();
/// The argument of squeue's -O.
std::string own_jobs_format();
/// The same columns for its -o, for versions before 20.11. Those that it lacks stay empty.
std::string old_own_jobs_format();

/// For everyone's jobs: each begins with its user's number, and ends with `token`.
std::string everyones_jobs_format(std::string_view token);

// These take one job's record, without the separator that ends it.
std::string_view partitions_in_record(std::string_view record);
/// On one line, with that separator, and with nothing that tells of a file or a command.
std::string without_paths(std::string_view record);

std::vector<Job> read_own_jobs(std::string_view text, seconds utc_offset);
void outline_own_jobs(std::string_view text, const OutlineReceiver& receive);

/// A mock's "%i|%j|%P|%M|%l|%N|%b".
std::vector<Job> read_mock_jobs(std::string_view text);

}  // namespace cs::slurm
