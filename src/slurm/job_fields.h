// What squeue, sacct and scontrol say alike about a job.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cluster_status/model/job.h"

namespace cs::slurm {

/// "7", "7_3", "7_[4-9%2]" or "7+1".
bool is_job_id(std::string_view text);

/// How many tasks such an id stands for.
int64_t count_tasks(std::string_view id);
/// The commands that act on a job take no throttle in its id.
std::string without_throttle(std::string_view id);

/// A job with its id, its state and what follows from them. Nothing when either cannot be read.
std::optional<Job> identify_job(std::string_view id, std::string_view state);

/// Call it after the start and the end are set.
void set_elapsed_and_limit(Job& job, std::string_view elapsed, std::string_view limit);

/// "3:0", or the raw wait status. Call it after the nodes are set.
void set_exit(Job& job, std::string_view text);

/// From "afterok:1:2(unfulfilled),afterany:3_*".
void set_dependencies(Job& job, std::string_view dependency);

/// The GRES lists that a job asked for.
struct GpuRequests {
  std::string_view per_job;
  std::string_view per_node;
  std::string_view per_task;
  int64_t nodes = 1;
  int64_t tasks = 1;
};

/// A job's TRES has GPUs only where the site accounts for them, and 26.05 can leave out those of an
/// untyped node. So this raises the count to what the job asked for.
void complete_gpu_count(Job& job, const GpuRequests& asked);

}  // namespace cs::slurm
