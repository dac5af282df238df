// One look at this compute node: its jobs, their threads, and its GPUs. Memory is in bytes, except
// on cards.

#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/scheduler/compute_node.h"
#include "cluster_status/text/time.h"

namespace cs::agent {

struct ThreadSample {
  int64_t pid = 0;
  /// The one that it last ran on.
  int64_t cpu = 0;
  /// As in proc(5).
  char state = '?';
  std::string name;

  /// It runs, or waits for a disk.
  bool is_active() const { return state == 'R' || state == 'D'; }
};

struct JobSample {
  std::string id;
  std::string user;
  scheduler::JobProcesses processes;
  /// Those of one process stand together.
  std::vector<ThreadSample> threads;
  /// How many CPUs it was given.
  std::optional<int64_t> cpu_count;
  /// The cards that it was given, where its environment tells.
  scheduler::GrantedCards granted_gpus;
  /// Threads in state R or D.
  int64_t active_threads = 0;
  /// CPUs kept busy since the sample before.
  std::optional<double> cpu_used;

  bool is_overloaded() const { return cpu_count && active_threads > *cpu_count; }
};

struct CardSample {
  Card card;
  std::string uuid;
  /// Empty when it is nobody's, or is shared.
  std::string job;
  std::optional<double> watts;
};

struct NodeSample {
  std::string name;
  sys_milliseconds time;
  int64_t cpus = 0;
  std::optional<double> load;
  std::optional<double> cpu_used;
  std::optional<int64_t> memory_total;
  std::optional<int64_t> memory_used;
  std::optional<int64_t> swap_total;
  std::optional<int64_t> swap_used;
  /// Some job was overloaded in each of the last samples.
  bool overloaded = false;
  std::vector<JobSample> jobs;
  /// Why there are none, although some run.
  std::string job_error;
  std::vector<CardSample> gpus;
  /// Why nvidia-smi gave nothing. It is empty too where there is no nvidia-smi.
  std::string gpu_error;

  /// With its fraction, as both Noded and Prometheus write it.
  double unix_time() const {
    return std::chrono::duration<double>(time.time_since_epoch()).count();
  }
};

}  // namespace cs::agent
