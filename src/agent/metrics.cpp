#include "metrics.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/job.h"
#include "cluster_status/os/files.h"
#include "cluster_status/text/quote.h"

namespace cs::agent {
namespace {

/// The format wants all the lines of one metric together.
class MetricFamilies {
 public:
  /// The labels for the lines that are added next.
  void set_labels(std::string labels) { labels_ = std::move(labels); }

  void add(std::string_view name, std::string_view help, std::optional<double> value) {
    if (!value) return;
    std::string& family = families_[name];
    if (family.empty()) {
      family = fmt::format("# HELP cluster_status_{0} {1}\n# TYPE cluster_status_{0} gauge\n", name,
                           help);
    }
    family += fmt::format("cluster_status_{}{{{}}} {}\n", name, labels_, *value);
  }

  std::string text() const {
    std::string all;
    for (const auto& [name, family] : families_) {
      all += family;
    }
    return all;
  }

 private:
  std::string labels_;
  std::map<std::string_view, std::string> families_;
};

std::optional<double> mebibytes_as_bytes(std::optional<int64_t> mebibytes) {
  if (!mebibytes) return std::nullopt;
  return static_cast<double>(*mebibytes) * os::kMebibyte;
}

void add_job_metrics(MetricFamilies& metrics, const JobSample& job, std::string_view node_label) {
  metrics.set_labels(fmt::format("{},job_id={},user={}", node_label, backslash_quoted(job.id),
                                 backslash_quoted(job.user)));
  metrics.add("job_cpus", "CPUs that the job has on this node.", job.cpu_count);
  metrics.add("job_cpus_busy", "CPUs that the job kept busy since the sample before.",
              job.cpu_used);
  metrics.add("job_active_threads", "Threads in state R or D.", job.active_threads);
  metrics.add("job_memory_used_bytes", "Resident and mapped memory.", job.processes.memory_used);
  metrics.add("job_memory_limit_bytes", "The cgroup's memory limit.", job.processes.memory_limit);
  metrics.add("job_overloaded", "1 when the job has more active threads than CPUs.",
              job.is_overloaded());
}

void add_card_metrics(MetricFamilies& metrics, const CardSample& gpu, std::string_view node_label) {
  const Card& card = gpu.card;
  const std::string labels = fmt::format("{},gpu=\"{}\"", node_label, card.index);
  metrics.set_labels(fmt::format("{},model={},job_id={}", labels, backslash_quoted(card.name),
                                 backslash_quoted(gpu.job)));
  metrics.add("gpu_info", "The card's model, and the job that holds it.", 1);

  metrics.set_labels(fmt::format("{},scheduler_index=\"{}\"", labels,
                                 card.number ? std::to_string(*card.number) : "unknown"));
  metrics.add("gpu_identity", "The number under which the scheduler gives the card out.", 1);

  metrics.set_labels(labels);
  if (card.util) {
    metrics.add("gpu_utilization_ratio", "Share of the time in which a kernel ran.",
                static_cast<double>(*card.util) / 100);
  }
  metrics.add("gpu_memory_used_bytes", "The card's memory in use.",
              mebibytes_as_bytes(card.mem_used));
  metrics.add("gpu_memory_bytes", "The card's memory.", mebibytes_as_bytes(card.mem_total));
  metrics.add("gpu_power_watts", "The card's power draw.", gpu.watts);
}

}  // namespace

std::string node_sample_metrics(const NodeSample& sample) {
  const std::string node_label = "node=" + backslash_quoted(sample.name);
  MetricFamilies metrics;
  metrics.set_labels(node_label);
  metrics.add("node_sample_timestamp_seconds", "When these figures were read.", sample.unix_time());
  metrics.add("node_cpus", "Online CPUs.", sample.cpus);
  metrics.add("node_cpus_busy", "CPUs kept busy since the sample before.", sample.cpu_used);
  metrics.add("node_load1", "Load over one minute.", sample.load);
  metrics.add("node_memory_bytes", "Installed memory.", sample.memory_total);
  metrics.add("node_memory_used_bytes", "Memory in use, without buffers and cache.",
              sample.memory_used);
  metrics.add("node_swap_used_bytes", "Swap in use.", sample.swap_used);
  metrics.add("node_overloaded", "1 when some job was overloaded in each of the last samples.",
              sample.overloaded);
  for (const JobSample& job : sample.jobs) {
    add_job_metrics(metrics, job, node_label);
  }
  for (const CardSample& gpu : sample.gpus) {
    add_card_metrics(metrics, gpu, node_label);
  }
  return metrics.text();
}

}  // namespace cs::agent
