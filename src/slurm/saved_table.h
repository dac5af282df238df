// sacct's tables: with -P, -p or another delimiter, or in its fixed columns.

#pragma once

#include <string_view>

#include "cluster_status/scheduler/saved_log.h"
#include "saved_row.h"

namespace cs::slurm {

/// Whether one of its first lines is a heading, or a job's with a state.
bool looks_like_sacct_table(std::string_view text);

void read_sacct_table(const scheduler::SavedLog& log, const SavedRowReceiver& receiver);

}  // namespace cs::slurm
