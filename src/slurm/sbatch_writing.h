// From a request to a line that sbatch takes beside the user's script. `scheduler::Scheduler` has
// the contracts.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cluster_status/model/request.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/submission.h"

namespace cs::slurm {

/// One word, with its long name.
std::string flag_as_given(const scheduler::GivenFlag& flag);
/// "4G" or "500M".
std::string memory_value(int64_t mebibytes);

std::vector<std::string> sbatch_flags_for(const Request& request,
                                          const scheduler::Submission& submission);
std::string sbatch_line(const std::vector<std::string>& flags,
                        const scheduler::Submission& submission);

std::vector<std::string> sbatch_trial_command(const std::vector<std::string>& flags,
                                              const scheduler::Submission& submission);
scheduler::Trial read_sbatch_trial(const scheduler::Answer& answer);

}  // namespace cs::slurm
