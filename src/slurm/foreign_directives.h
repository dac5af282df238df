#pragma once

#include <string>
#include <string_view>

#include "cluster_status/scheduler/submission.h"

namespace cs::slurm {

/// sbatch also obeys a script's #PBS and #BSUB lines, over its #SBATCH lines. This adds the flags
/// that such a line stands for, and a warning. `place` is the file and line.
void read_foreign_directive(std::string_view line, const std::string& place,
                            scheduler::Submission& submission);

}  // namespace cs::slurm
