#include "cluster_status/views/node_sample.h"

#include <cmath>

#include "cluster_status/text/format.h"
#include "cluster_status/text/quote.h"

namespace cs::views {
namespace {

using telemetry::GpuSample;
using telemetry::JobSample;
using telemetry::NodeSample;

Json rounded(std::optional<double> value) { return value ? Json(std::round(*value * 100) / 100) : Json(); }
Json percent(std::optional<Int> part, std::optional<Int> whole) {
  return !part || !whole ? Json() : Json(*whole == 0 ? 0 : *part * 100 / *whole);
}

Json job_json(const JobSample& job, const NodeSample& node) {
  std::map<Int, Json> by_cpu;
  for (const Int cpu : job.group.cpus) by_cpu.emplace(cpu, Json::array());
  std::vector<std::pair<const telemetry::ThreadSample*, Int>> processes;
  for (const auto& thread : job.threads) {
    by_cpu.try_emplace(thread.cpu, Json::array())
        .first->second.push(Strings{thread.name, std::string(1, thread.state)});
    if (processes.empty() || processes.back().first->pid != thread.pid) processes.emplace_back(&thread, 0);
    ++processes.back().second;
  }
  Json cpus = Json::object();
  for (auto& [cpu, threads] : by_cpu) cpus.set(std::to_string(cpu), std::move(threads));
  Json cards = Json::array();
  for (const auto& gpu : node.gpus) {
    if (gpu.job == job.id) cards.push(gpu.card.index);
  }
  // Noded's readers expect the limit as a string, or the number 0; `mem_limit` is the plain form.
  const auto& limit = job.group.memory_limit;
  Json json = Json::object({{"user", job.user.empty() ? Json() : Json(job.user)},
                            {"mem_alloc", limit ? Json(std::to_string(*limit)) : Json(0)},
                            {"mem_usage", job.group.memory_used},
                            {"active_threads", job.active_threads},
                            {"overloaded", job.overloaded()},
                            {"mem_limit", limit},
                            {"cpus", job.cpu_count},
                            {"cpu_used", rounded(job.cpu_used)},
                            {"gpus", cards}});
  json.set("cpu_and_procs", std::move(cpus));
  json.set("processes", Json::array(processes, [](const auto& entry) {
             return Json::object({{"pid", entry.first->pid}, {"name", entry.first->name}, {"threads", entry.second}});
           }));
  return json;
}

class Metrics {
 public:
  explicit Metrics(View node) : node_("node=" + backslash_quoted(node)) {}

  template <class Number>
  void add(View name, View help, const std::string& labels, std::optional<Number> value, double scale = 1) {
    if (!value) return;
    std::string& family = families_[name];
    if (family.empty()) family = fill("# HELP cluster_status_{0} {1}\n# TYPE cluster_status_{0} gauge\n", name, help);
    family += fill("cluster_status_{}{{{}{}}} {}\n", name, node_, labels, static_cast<double>(*value) * scale);
  }

  std::string text() const {
    std::string all;
    for (const auto& [name, family] : families_) all += family;
    return all;
  }

 private:
  std::string node_;
  std::map<View, std::string> families_;
};

}  // namespace

Json node_sample_json(const NodeSample& sample, Int expire_seconds) {
  Json json = Json::object({{"nodename", sample.name},
                            {"total_logical_cpus", sample.cpus},
                            {"load", sample.load},
                            {"last_updated", sample.time},
                            {"total_memory", sample.memory_total},
                            {"total_swap", sample.swap_total},
                            {"total_memory_used_percent", percent(sample.memory_used, sample.memory_total)},
                            {"total_swap_used_percent", percent(sample.swap_used, sample.swap_total)},
                            {"overloaded", sample.overloaded},
                            {"expires_after", expire_seconds},
                            {"cpu_used", rounded(sample.cpu_used)},
                            {"memory_used", sample.memory_used},
                            {"gpu_error", sample.gpu_error}});
  json.set("gpus", Json::array(sample.gpus, [](const GpuSample& gpu) {
             return Json::object({{"index", gpu.card.index},
                                  {"name", gpu.card.name},
                                  {"uuid", gpu.uuid},
                                  {"mem_used", gpu.card.mem_used},
                                  {"mem_total", gpu.card.mem_total},
                                  {"util", gpu.card.util},
                                  {"power", gpu.watts},
                                  {"job", gpu.job.empty() ? Json() : Json(gpu.job)}});
           }));
  Json jobs = Json::object();
  for (const auto& job : sample.jobs) jobs.set(job.id, job_json(job, sample));
  if (!sample.jobs.empty()) json.set("jobs", std::move(jobs));
  return json;
}

std::string node_sample_metrics(const NodeSample& sample) {
  using std::optional;
  Metrics metrics(sample.name);
  metrics.add("node_sample_timestamp_seconds", "When these figures were read.", "", optional(sample.time));
  metrics.add("node_cpus", "Online CPUs.", "", optional(sample.cpus));
  metrics.add("node_cpus_busy", "CPUs kept busy since the sample before.", "", sample.cpu_used);
  metrics.add("node_load1", "Load over one minute.", "", sample.load);
  metrics.add("node_memory_bytes", "Installed memory.", "", sample.memory_total);
  metrics.add("node_memory_used_bytes", "Memory in use, without buffers and cache.", "", sample.memory_used);
  metrics.add("node_swap_used_bytes", "Swap in use.", "", sample.swap_used);
  metrics.add("node_overloaded", "1 when some job was overloaded in each of the last samples.", "",
              optional(sample.overloaded));
  for (const auto& job : sample.jobs) {
    const std::string labels = fill(",job_id={},user={}", backslash_quoted(job.id), backslash_quoted(job.user));
    metrics.add("job_cpus", "CPUs that the job has on this node.", labels, job.cpu_count);
    metrics.add("job_cpus_busy", "CPUs that the job kept busy since the sample before.", labels, job.cpu_used);
    metrics.add("job_active_threads", "Threads in state R or D.", labels, optional(job.active_threads));
    metrics.add("job_memory_used_bytes", "Resident and mapped memory.", labels, job.group.memory_used);
    metrics.add("job_memory_limit_bytes", "The cgroup's memory limit.", labels, job.group.memory_limit);
    metrics.add("job_overloaded", "1 when the job has more active threads than CPUs.", labels,
                optional(job.overloaded()));
  }
  for (const auto& gpu : sample.gpus) {
    const std::string labels = fill(",gpu=\"{}\"", gpu.card.index);
    metrics.add("gpu_info", "The card's model, and the job that holds it.",
                fill("{},model={},job_id={}", labels, backslash_quoted(gpu.card.name), backslash_quoted(gpu.job)),
                optional(1));
    metrics.add("gpu_utilization_ratio", "Share of the time in which a kernel ran.", labels,
                gpu.card.util ? optional(static_cast<double>(*gpu.card.util) / 100) : std::nullopt);
    metrics.add("gpu_memory_used_bytes", "The card's memory in use.", labels, gpu.card.mem_used, 1 << 20);
    metrics.add("gpu_memory_bytes", "The card's memory.", labels, gpu.card.mem_total, 1 << 20);
    metrics.add("gpu_power_watts", "The card's power draw.", labels, gpu.watts);
  }
  return metrics.text();
}

}  // namespace cs::views
