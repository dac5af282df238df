#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cluster_status/os/clock.h"
#include "cluster_status/scheduler/compute_node.h"
#include "cluster_status/text/time.h"
#include "gpu_sampler.h"
#include "sample.h"

namespace cs::agent {

/// Takes samples of this node, and keeps from one to the next what rates need.
class Sampler {
 public:
  Sampler(const scheduler::ComputeNode& node, scheduler::NodeLocation location,
          int64_t overloaded_passes)
      : node_(node), location_(std::move(location)), overloaded_passes_(overloaded_passes) {}

  /// It only notes the CPU counters, so that the first sample has rates.
  void warm_up() { sample_cpus_and_jobs(); }
  NodeSample sample();

 private:
  /// What is learnt once for a job, and its CPU time at the last sample.
  struct KnownJob {
    std::string user;
    std::optional<int64_t> cpu_count;
    std::vector<int64_t> allowed_cpus;
    scheduler::GrantedCards gpus;
    std::optional<double> cpu_seconds;
    /// Its newest process when that was learnt.
    int64_t learnt_from = 0;
  };

  NodeSample sample_cpus_and_jobs();
  void read_threads(JobSample& job) const;
  void learn_about(const JobSample& job, KnownJob& known) const;
  void complete_job(JobSample& job, KnownJob& known, milliseconds elapsed) const;

  const scheduler::ComputeNode& node_;
  scheduler::NodeLocation location_;
  int64_t overloaded_passes_;

  int64_t overloaded_in_a_row_ = 0;
  os::steady_time sampled_at_;
  std::optional<double> busy_seconds_;
  std::map<std::string, KnownJob> known_jobs_;
  GpuSampler gpus_;
};

}  // namespace cs::agent
