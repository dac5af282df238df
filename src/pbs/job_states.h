#pragma once

#include <optional>
#include <string_view>

#include "cluster_status/model/job.h"

namespace cs::pbs {

/// Any ending is `Gone` here, as the letter does not tell more. Nothing for a job that has moved to
/// another server, or for what is no state.
std::optional<JobState> state_of_letter(std::string_view letter);

/// What a waiting job's record tells of why it does.
struct WaitSigns {
  char state = 'Q';
  std::string_view holds;
  std::string_view comment;
  bool depends = false;
};

WaitCause wait_cause_of(const WaitSigns& signs);

}  // namespace cs::pbs
