#include "sample_json.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cs::agent {
namespace {

std::optional<double> to_hundredths(std::optional<double> value) {
  if (!value) return std::nullopt;
  return std::round(*value * 100) / 100;
}

std::optional<int64_t> whole_percent(std::optional<int64_t> part, std::optional<int64_t> total) {
  if (!part || !total) return std::nullopt;
  return *total == 0 ? 0 : *part * 100 / *total;
}

// For each CPU, the name and the state of each active thread on it. Noded's readers take
// the length of that list as the CPU's load.
ordered_json threads_by_cpu_json(const JobSample& job) {
  std::map<int64_t, std::vector<std::vector<std::string>>> by_cpu;
  for (const int64_t cpu : job.processes.cpus) {
    by_cpu.try_emplace(cpu);
  }
  for (const ThreadSample& thread : job.threads) {
    if (thread.is_active()) {
      by_cpu[thread.cpu].push_back({thread.name, std::string(1, thread.state)});
    }
  }
  ordered_json json = ordered_json::object();
  for (const auto& [cpu, threads] : by_cpu) {
    json[std::to_string(cpu)] = threads;
  }
  return json;
}

ordered_json processes_json(const std::vector<ThreadSample>& threads) {
  ordered_json list = ordered_json::array();
  auto first = threads.begin();
  while (first != threads.end()) {
    const auto end = std::find_if(
        first, threads.end(), [&](const ThreadSample& thread) { return thread.pid != first->pid; });
    list.push_back({{"pid", first->pid}, {"name", first->name}, {"threads", end - first}});
    first = end;
  }
  return list;
}

ordered_json job_sample_json(const JobSample& job, const NodeSample& node) {
  std::vector<int64_t> cards;
  for (const CardSample& gpu : node.gpus) {
    if (gpu.job == job.id) {
      cards.push_back(gpu.card.index);
    }
  }
  // Noded's readers expect the limit as a string, or else the number 0. `mem_limit` is the plain
  // form.
  const std::optional<int64_t>& limit = job.processes.memory_limit;
  ordered_json noded_limit = 0;
  if (limit) {
    noded_limit = std::to_string(*limit);
  }

  return {
      {"user", text_or_null(job.user)},
      {"mem_alloc", noded_limit},
      {"mem_usage", job.processes.memory_used},
      {"active_threads", job.active_threads},
      {"overloaded", job.is_overloaded()},
      {"mem_limit", limit},
      {"cpus", job.cpu_count},
      {"cpu_used", to_hundredths(job.cpu_used)},
      {"gpus", cards},
      {"cpu_and_procs", threads_by_cpu_json(job)},
      {"processes", processes_json(job.threads)},
  };
}

ordered_json card_sample_json(const CardSample& gpu) {
  return {
      {"index", gpu.card.index},       {"scheduler_index", gpu.card.number},
      {"name", gpu.card.name},         {"uuid", gpu.uuid},
      {"mem_used", gpu.card.mem_used}, {"mem_total", gpu.card.mem_total},
      {"util", gpu.card.util},         {"power", gpu.watts},
      {"job", text_or_null(gpu.job)},
  };
}

}  // namespace

ordered_json node_sample_json(const NodeSample& sample, seconds expiry) {
  ordered_json json = {
      {"nodename", sample.name},
      {"total_logical_cpus", sample.cpus},
      {"load", sample.load},
      {"last_updated", sample.unix_time()},
      {"total_memory", sample.memory_total},
      {"total_swap", sample.swap_total},
      {"total_memory_used_percent", whole_percent(sample.memory_used, sample.memory_total)},
      {"total_swap_used_percent", whole_percent(sample.swap_used, sample.swap_total)},
      {"overloaded", sample.overloaded},
      {"expires_after", expiry},
      {"cpu_used", to_hundredths(sample.cpu_used)},
      {"memory_used", sample.memory_used},
      {"job_error", sample.job_error},
      {"gpu_error", sample.gpu_error},
      {"gpus", ordered_json::array()},
  };
  for (const CardSample& gpu : sample.gpus) {
    json["gpus"].push_back(card_sample_json(gpu));
  }
  // Noded leaves the key out on a node without jobs.
  for (const JobSample& job : sample.jobs) {
    json["jobs"][job.id] = job_sample_json(job, sample);
  }
  return json;
}

}  // namespace cs::agent
