#pragma once

#include <string>
#include <vector>

#include "cluster_status/model/request.h"

namespace cs::scheduler {

/// A job as the user would hand it to the scheduler.
struct Submission {
  /// A flag that the request has no place for. It belongs to the job all the same.
  struct OtherFlag {
    std::string text;
    /// It changes where or when the job starts, in a way that we do not model.
    bool affects_placement = false;
  };

  Request request;
  std::vector<OtherFlag> other_flags;
  std::vector<std::string> warnings;
  /// The job script's path.
  std::string script;
};

}  // namespace cs::scheduler
