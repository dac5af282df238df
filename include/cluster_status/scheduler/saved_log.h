// A file that a user has saved from the accounting.

#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/job.h"

namespace cs::scheduler {

struct SavedLog {
  /// Decoded.
  std::string_view text;
  /// Only for the errors.
  std::string_view name;
  /// The names of its columns, for a file without a heading.
  std::string_view columns;
};

/// It is given each run of each job or array task, with dates read in this machine's zone. Only a
/// job that has run has a `start`. `cluster` may be empty.
using SavedJobReceiver = std::function<void(const Job& job, std::string_view cluster)>;

/// What the file's columns leave out.
struct SavedLogGaps {
  /// Each time in the jobs is then 1970, and says only that the event took place.
  bool lacks_times = false;
  bool lacks_dependencies = false;
  /// For the user: what is missing, and what follows from that.
  std::vector<std::string> notes;
};

}  // namespace cs::scheduler
