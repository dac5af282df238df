// From qsub's flags to a request, and back.

#pragma once

#include <string>
#include <vector>

#include "cluster_status/model/request.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/scheduler/submission.h"

namespace cs::pbs {

/// As `Scheduler::settle_request`.
void settle_qsub_request(scheduler::Submission& submission);

std::vector<std::string> qsub_flags_for(const Request& request,
                                        const scheduler::Submission& submission,
                                        const Snapshot& snapshot);
std::string qsub_line(const std::vector<std::string>& flags,
                      const scheduler::Submission& submission);

}  // namespace cs::pbs
