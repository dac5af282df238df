// The columns of squeue's list of everyone's jobs.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/job.h"

namespace cs::slurm {

struct QueueRow {
  std::string_view partitions;
  std::string_view state;
  std::string_view user;
  std::string_view id;
  std::string_view submit;
  std::string_view start;
  std::string_view account;
  std::string_view qos;
  std::string_view reservation;
  std::string_view priority;
  std::string_view limit;
  std::string_view planned_nodes;
  std::string_view nodes;
  std::string_view end;
  std::string_view cpus;
  std::string_view task_count;
  std::string_view allocated;
  std::string_view gres_per_node;
  std::string_view gres_per_job;
  std::string_view gres_per_task;
  std::string_view reason;
};

/// The last line of a published queue that lacks jobs which hold or await nodes of ours.
inline constexpr std::string_view kRowsAreWithheld = "withheld";

/// The argument of squeue's -O.
std::string queue_format();
/// The same columns for its -o, for versions before 20.11. Those that it lacks stay empty.
std::string old_queue_format();
/// The names of those columns, in order.
std::vector<std::string> queue_columns();

/// The columns that the line lacks stay empty.
QueueRow split_queue_row(std::string_view line);
/// A job with only those, and with its GPUs however they were asked for.
Job job_with_resources(const QueueRow& row);
bool is_whole_row(std::string_view line);

}  // namespace cs::slurm
