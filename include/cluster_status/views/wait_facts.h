#pragma once

#include <string>
#include <vector>

#include "cluster_status/model/wait_account.h"
#include "cluster_status/scheduler/job_tools.h"

namespace cs::views {

/// What was found out about one waiting job.
struct WaitFacts {
  WaitAccount account;
  /// The job's own, that of the job just before it, and that of the first in line, where they are
  /// known.
  std::vector<scheduler::JobPriority> priorities;
  /// For each of the account's changes, the line that makes it.
  std::vector<std::string> commands;
};

}  // namespace cs::views
