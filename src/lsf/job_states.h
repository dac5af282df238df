#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cluster_status/model/job.h"

namespace cs::lsf {

/// Nothing for a word that is no state.
std::optional<JobState> state_of(std::string_view stat, std::string_view exit_reason = "");

WaitCause wait_cause_of(std::string_view stat, std::string_view pend_reason);

/// "7", or "7[3]" with an index other than 0.
std::string id_of(std::string_view number, std::string_view index);

}  // namespace cs::lsf
