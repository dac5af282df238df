// What is alike in asking any scheduler: the variables of its script, and what a failure means.

#pragma once

#include <string_view>
#include <vector>

#include "cluster_status/model/failure.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/script.h"

namespace cs::scheduler {

/// Sets SHORT_BUDGET, JOBS_BUDGET, NODES_EXTRA and ME.
void set_session_variables(const Query& query, Script& script);
/// Sets ONLY_JOB, LOG_REACH, LOG_FROM and LOG_TO, which say what ended jobs are wanted.
void set_ended_job_variables(const Query& query, Script& script);

/// How a scheduler's commands complain, in lower case, and what we then say.
struct Complaints {
  std::vector<std::string_view> of_denial;
  std::string_view remedy_for_denial;
  std::vector<std::string_view> of_silence;
  /// What is then silent, such as "Slurm controller".
  std::string_view server;
};

/// For a command that was found, and has failed.
Failure explain_complaint(std::string_view command, const Answer& answer,
                          const Complaints& complaints);

}  // namespace cs::scheduler
