// One look at this compute node: its jobs, their threads, and its GPUs. Memory is in bytes, except on cards.
#pragma once

#include "cluster_status/model/job.h"
#include "cluster_status/telemetry/cgroups.h"

namespace cs::telemetry {

struct ThreadSample {
  Int pid = 0, cpu = 0;
  char state = '?';
  std::string name;
};

struct JobSample {
  std::string id, user;
  JobGroup group;
  std::vector<ThreadSample> threads;
  /// How many CPUs it was given.
  std::optional<Int> cpu_count;
  /// Threads in state R or D.
  Int active_threads = 0;
  /// CPUs kept busy since the sample before.
  std::optional<double> cpu_used;
  bool overloaded() const { return cpu_count && active_threads > *cpu_count; }
};

struct GpuSample {
  Card card;
  std::string uuid, job;
  std::optional<double> watts;
};

struct NodeSample {
  std::string name;
  /// Seconds since 1970.
  double time = 0;
  Int cpus = 0;
  std::optional<double> load, cpu_used;
  std::optional<Int> memory_total, memory_used, swap_total, swap_used;
  /// Some job was overloaded in each of the last samples.
  bool overloaded = false;
  std::vector<JobSample> jobs;
  std::vector<GpuSample> gpus;
  /// Why nvidia-smi gave nothing. Empty too where there is none.
  std::string gpu_error;
};

class Sampler {
 public:
  Sampler(Host host, std::string name, Int ring_length)
      : host_(std::move(host)), name_(std::move(name)), ring_length_(ring_length) {}
  /// A `warm_up` only notes the CPU counters, so that the next sample has rates.
  NodeSample sample(bool warm_up = false);

 private:
  /// What is learnt once for a job, and its CPU time at the last sample.
  struct Known {
    std::string user;
    std::optional<Int> cpu_count;
    std::vector<Int> allowed_cpus, gpus;
    std::optional<double> cpu_seconds;
    Int first_pid = 0;
  };
  void learn(Known& known, const JobSample& job) const;
  void read_node(NodeSample& sample, double elapsed);
  void read_gpus(NodeSample& sample);

  Host host_;
  std::string name_;
  Int ring_length_, overloaded_run_ = 0, last_at_ = 0, hangs_ = 0, passes_to_skip_ = 0;
  std::optional<double> busy_seconds_;
  std::map<std::string, Known> known_;
};

}  // namespace cs::telemetry
