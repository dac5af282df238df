#pragma once

#include <cstdint>

#include "cluster_status/model/job.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/views/translator.h"
#include "command.h"

namespace cs::commands {

struct FollowOptions {
  const refresh::ChosenClusters& clusters;
  /// The job's place among them.
  size_t cluster = 0;
  const views::Translator& tr;
  /// How much to show of what the job has written already.
  int64_t first_lines = 0;
};

/// Prints a job's output as it grows, until the job ends or we are stopped. It learns of the job
/// from the usual refresh, so it asks the scheduler no more than a front end does. Between two
/// refreshes, one call watches the files.
ExitCode follow_log(const FollowOptions& options, const Job& job, const Snapshot& snapshot);

}  // namespace cs::commands
