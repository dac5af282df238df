// What Slurm tells of one waiting job, and how its owner changes it.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/model/request.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/wait_account.h"
#include "cluster_status/scheduler/job_tools.h"

namespace cs::slurm {

/// From `scontrol -o show job`. Nothing once it has started, or if it asks for what we do not
/// model.
std::optional<Request> read_queued_request(std::string_view text, const Job& job,
                                           const Snapshot& snapshot);

std::vector<std::string> sprio_command(const std::vector<int64_t>& numbers);
std::vector<scheduler::JobPriority> read_sprio(std::string_view text);

std::string update_line(const Job& job, const JobChange& change);

}  // namespace cs::slurm
