#pragma once

#include <string_view>

namespace cs {

/// How one scheduler spells the things that our sentences mention. A {} in a pattern takes the
/// value that its comment names.
struct SchedulerTerms {
  /// Its name for people.
  std::string_view name;
  /// What the user should know of how well we support it, if anything.
  std::string_view caveat;

  // What not every scheduler tells.
  /// The order of its waiting jobs, and what would start one sooner.
  bool explains_waits = false;
  /// Which jobs may be preempted.
  bool tells_preemption = false;

  // Commands.
  std::string_view submit;
  std::string_view list_nodes;
  std::string_view list_ended_jobs;
  /// Takes an array's number, and gives the id by which the commands know it.
  std::string_view array_id = "{}";
  // Each of these takes a job's id.
  std::string_view release_job;
  std::string_view shorten_job;
  std::string_view drop_dependency;

  // Flags of `fit`. Each but the first two takes its value.
  std::string_view usual_flags;
  std::string_view account_and_qos_flags;
  std::string_view time_flag = "-t {}";
  std::string_view cpus_flag = "-c {}";
  /// Takes MiB.
  std::string_view memory_flag = "--mem={}M";
  std::string_view nodes_flag = "-N {}";

  /// Why a running job's output may not be there yet. Empty where it always is.
  std::string_view late_output;

  // Advice from `doctor`.
  std::string_view no_gpu_nodes;
  std::string_view how_to_count_gpus;
  /// Takes the seconds between rounds. Empty where no probe can run inside a job.
  std::string_view job_probe_cost;
  std::string_view try_job_probe;
};

}  // namespace cs
