// From bsub's flags to a request, and back.

#pragma once

#include <string>
#include <vector>

#include "cluster_status/model/request.h"
#include "cluster_status/scheduler/submission.h"

namespace cs::lsf {

/// As `Scheduler::settle_request`.
void settle_bsub_request(scheduler::Submission& submission);

std::vector<std::string> bsub_flags_for(const Request& request,
                                        const scheduler::Submission& submission);
std::string bsub_line(const std::vector<std::string>& flags,
                      const scheduler::Submission& submission);

}  // namespace cs::lsf
