#pragma once

#include <string>
#include <vector>

#include "cluster_status/dcgm/hooks.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/process.h"
#include "cluster_status/scheduler/compute_node.h"
#include "cluster_status/text/time.h"
#include "hook_state.h"

namespace cs::dcgm {

/// Starts and ends DCGM's statistics for jobs, all within one hook's time.
class JobStatistics {
 public:
  JobStatistics(const scheduler::ComputeNode& node, const HookOptions& options)
      : node_(node), options_(options), deadline_(os::steady_now() + options.timeout) {}

  // Each is given what its own hook knows of the job.
  void begin_job(HookEntry entry) const;
  void end_job(const HookEntry& told) const;

 private:
  enum class OnFailure { Log, Ignore };
  /// An allocation with no process shows no sign of life either. So unless DCGM is out of groups,
  /// only a job whose cards have gone to another counts as over.
  enum class Sweep { SameCards, AllCards };

  os::ProcessResult dcgmi(std::vector<std::string> arguments,
                          OnFailure on_failure = OnFailure::Log) const;
  os::ProcessResult create_group(const HookEntry& entry) const;
  bool start_recording(const HookEntry& entry, const std::string& group) const;
  std::vector<HookEntry> other_entries(const HookEntry& own) const;
  void join_jobs_on_same_cards(HookEntry& entry) const;
  bool delete_group(const HookEntry& entry) const;
  void close_entry(HookEntry entry) const;
  bool shows_life(const scheduler::HookJob& job) const;
  /// Closes what missed epilogs have left: other jobs that began before `cutoff`, and show no sign
  /// of life.
  void close_leftovers(const HookEntry& own, sys_milliseconds cutoff, Sweep sweep) const;
  std::string path_of(const scheduler::HookJob& job) const {
    return entry_path(options_.state_dir, job);
  }

  const scheduler::ComputeNode& node_;
  const HookOptions& options_;
  os::steady_time deadline_;
};

}  // namespace cs::dcgm
