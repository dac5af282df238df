#pragma once

#include <string_view>

#include "cluster_status/model/job_trace.h"

namespace cs::slurm {

/// Reads what `sacct -P` printed, with its heading. Throws `UsageError`, naming the file and the
/// line.
void read_saved_sacct(std::string_view text, std::string_view name, JobTrace& trace);

}  // namespace cs::slurm
