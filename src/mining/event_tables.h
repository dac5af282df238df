// The latest changes of state, as panels of a page. Each says how many it leaves out.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster_status/mining/event_log.h"
#include "cluster_status/model/job.h"

namespace cs::mining {

struct EventChoice {
  size_t most = 0;
  /// Empty for any.
  std::optional<JobState> state;
};

std::string events_section(const std::vector<LoggedJob>& jobs, const EventChoice& choice);

/// The endings that went badly, which the others would crowd out. Empty where there is none.
std::string failures_section(const std::vector<LoggedJob>& jobs);

}  // namespace cs::mining
