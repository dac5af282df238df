// From sbatch's command line or a job script to a request, and back. `scheduler::Scheduler` has the
// contracts.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/request.h"
#include "cluster_status/scheduler/submission.h"

namespace cs::slurm {

std::vector<std::string> read_sbatch_flags(const std::vector<std::string>& words,
                                           scheduler::Submission& submission);
void read_sbatch_directives(std::string_view script, std::string_view name,
                            scheduler::Submission& submission);
void check_sbatch_request(const Request& request);
std::vector<std::string> sbatch_flags_for(const Request& request);

/// What sacct's SubmitLine tells.
struct SubmitLine {
  std::string script;
  std::string dependency;
  std::string output;
};

/// Never throws.
SubmitLine read_submit_line(std::string_view line);

}  // namespace cs::slurm
