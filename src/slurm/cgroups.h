#pragma once

#include <map>
#include <string>

#include "cluster_status/scheduler/compute_node.h"

namespace cs::slurm {

/// The jobs on this node by id, from Slurm's cgroups, v1 or v2.
std::map<std::string, scheduler::JobProcesses> find_jobs_in_cgroups(
    const scheduler::NodeLocation& location);

/// Whether any job has a cgroup on this host, even one with no process in it yet.
bool has_job_cgroups(scheduler::NodeLocation location);

}  // namespace cs::slurm
