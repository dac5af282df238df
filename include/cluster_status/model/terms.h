#pragma once

#include <string_view>

namespace cs {

/// How one scheduler spells the things that our sentences mention. A {} in a pattern takes the
/// value that its comment names.
struct SchedulerTerms {
  /// Its name for people.
  std::string_view name;

  // Commands.
  std::string_view submit;
  std::string_view list_nodes;
  std::string_view list_ended_jobs;
  // Each of these takes a job's id.
  std::string_view release_job;
  std::string_view shorten_job;
  std::string_view drop_dependency;

  // Flags of the submit command. Each but the first two takes its value.
  std::string_view usual_flags;
  std::string_view account_and_qos_flags;
  std::string_view time_flag;
  std::string_view cpus_flag;
  /// Takes MiB.
  std::string_view memory_flag;
  std::string_view nodes_flag;

  // Advice from `doctor`.
  std::string_view no_gpu_nodes;
  std::string_view how_to_count_gpus;
  /// Takes the seconds between rounds.
  std::string_view job_probe_cost;
  std::string_view try_job_probe;
};

}  // namespace cs
