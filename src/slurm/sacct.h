#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/text/time.h"

namespace cs::slurm {

/// The names for sacct's --format, in order. Where sacct has SubmitLine, that follows them, and
/// then perhaps StdOut and StdErr.
std::vector<std::string> accounting_columns();

/// A job's steps give it its peak memory.
std::vector<Job> read_accounting(std::string_view text, seconds utc_offset);

}  // namespace cs::slurm
