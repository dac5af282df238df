#include "exporters.h"

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs::heatmap {
namespace {

struct UseMetric {
  Exporter exporter;
  std::string_view name;
  std::string_view matcher;
  int to_percent = 1;
  std::string_view bus_label;
  std::string_view file_label;
};

// dcgm-exporter's `device` only repeats its `gpu`. For a slice its first metric is absent or 0.
constexpr auto kUseMetrics = std::to_array<UseMetric>({
    {.exporter = Exporter::Agent,
     .name = "cluster_status_gpu_utilization_ratio",
     .to_percent = 100,
     .bus_label = "gpu"},
    {.exporter = Exporter::Dcgm,
     .name = "DCGM_FI_DEV_GPU_UTIL",
     .matcher = R"(GPU_I_ID="")",
     .bus_label = "gpu"},
    {.exporter = Exporter::Dcgm,
     .name = "DCGM_FI_PROF_GR_ENGINE_ACTIVE",
     .matcher = R"(GPU_I_ID!="")",
     .to_percent = 100,
     .bus_label = "gpu"},
    {.exporter = Exporter::Jobstats,
     .name = "nvidia_gpu_duty_cycle",
     .bus_label = "ordinal",
     .file_label = "minor_number"},
    {.exporter = Exporter::NvidiaSmi,
     .name = "nvidia_smi_utilization_gpu_ratio",
     .to_percent = 100},
});

constexpr std::string_view kMetricLabel = "cluster_status_metric";
constexpr std::string_view kCardLabels =
    "cluster, uuid, UUID, gpu, ordinal, minor_number, GPU_I_ID, GPU_I_PROFILE";

constexpr std::string_view kAgentIdentity = "cluster_status_gpu_identity";
// Its value is the card's index. Newer versions also have that as a label of the other.
constexpr std::string_view kSmiIndex = "nvidia_smi_index";
constexpr std::string_view kSmiInfo = "nvidia_smi_gpu_info";

// A sum drops a series' name, and `or` pays it no heed, so a label keeps it.
std::string labelled_with_metric(std::string_view promql, std::string_view metric) {
  return fmt::format(R"(label_replace({}, "{}", "{}", "", ""))", promql, kMetricLabel, metric);
}

// `shape` is a pattern for fmt, in which {0} stands for a metric's series.
std::string query_over_metrics(const PrometheusClient& client, const std::set<Exporter>& exporters,
                               const std::string& shape) {
  std::vector<std::string> parts;
  for (const UseMetric& metric : kUseMetrics) {
    if (!exporters.empty() && !exporters.contains(metric.exporter)) continue;
    const std::string value =
        fmt::format(fmt::runtime(shape), client.series_of(metric.name, metric.matcher));
    parts.push_back(labelled_with_metric(value, metric.name));
  }
  return join(parts, " or ");
}

const UseMetric& metric_of(const Series& series) {
  const UseMetric* metric = find_by_name(kUseMetrics, series.label(kMetricLabel));
  return metric == nullptr ? kUseMetrics.back() : *metric;
}

// Docker gives a container twelve hex digits for a name.
bool names_a_machine(std::string_view host) {
  const bool is_container =
      host.size() == 12 && host.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  return !host.empty() && !is_container && !starts_with_any(host, {"localhost", "127.", "::1"});
}

bool may_differ_on_one_card(std::string_view label) {
  return equals_any(label,
                    {"job", "jobid", "userid", "hpc_job", "pod", "namespace", "container"}) ||
         label.starts_with("exported_") || contains(label, "replica");
}

}  // namespace

std::string survey_query(const PrometheusClient& client) {
  return query_over_metrics(client, {}, "{0}");
}

std::string utilisation_query(const PrometheusClient& client, seconds length,
                              const SeriesInUse& in_use) {
  std::vector<std::string> host_labels = in_use.host_labels;
  if (host_labels.empty()) {
    host_labels.assign(kHostLabels.begin(), kHostLabels.end());
  }
  const std::string by_card = fmt::format("by ({}, {})", join(host_labels, ", "), kCardLabels);
  if (length == 0s)
    return query_over_metrics(client, in_use.exporters, fmt::format("max {} ({{0}})", by_card));
  return query_over_metrics(
      client, in_use.exporters,
      fmt::format("sum {0} (sum_over_time({{0}}[{1}s])) / sum {0} (count_over_time({{0}}[{1}s]))",
                  by_card, length.count()));
}

std::string identity_query(const PrometheusClient& client) {
  std::vector<std::string> parts;
  for (const std::string_view metric : {kAgentIdentity, kSmiIndex, kSmiInfo}) {
    parts.push_back(labelled_with_metric(client.series_of(metric), metric));
  }
  return join(parts, " or ");
}

Exporter exporter_of(const Series& series) { return metric_of(series).exporter; }

double percent_of(const Series& series) { return series.value * metric_of(series).to_percent; }

Device device_of(const Series& series) {
  const UseMetric& metric = metric_of(series);
  return {.bus_place = parse_count(series.label(metric.bus_label)),
          .file_place = parse_count(series.label(metric.file_label)),
          .slice = parse_count(series.label("GPU_I_ID")),
          .profile = std::string(series.label("GPU_I_PROFILE"))};
}

std::string_view uuid_of(const Series& series) {
  return first_non_empty({series.label("uuid"), series.label("UUID")});
}

std::optional<int64_t> told_bus_place(const Series& identity) {
  const std::string_view metric = identity.label(kMetricLabel);
  if (metric == kSmiIndex) return parse_count(fmt::format("{}", identity.value));
  return parse_count(identity.label(metric == kSmiInfo ? "index" : "gpu"));
}

std::optional<int64_t> told_scheduler_number(const Series& identity) {
  return parse_count(identity.label("scheduler_index"));
}

std::optional<SeriesHost> host_of(const Series& series, const CardMatcher& matcher) {
  std::optional<SeriesHost> outside;
  for (const std::string_view label : kHostLabels) {
    std::string_view address = series.label(label);
    const std::string_view host = take_host(address);
    if (const Node* node = matcher.node_of(host)) {
      return SeriesHost{.name = node->name, .label = label};
    }
    if (!outside && names_a_machine(host)) {
      outside = {.name = matcher.name_of(host), .label = label};
    }
  }
  return outside;
}

std::string_view label_that_tells_apart(const Series& a, const Series& b) {
  if (a.label("cluster") != b.label("cluster")) return "cluster";
  const bool is_same_uuid = uuid_of(a) == uuid_of(b);
  if (is_same_uuid && a.value == b.value) return "";

  std::string_view host_label;
  for (const Series* series : {&a, &b}) {
    for (const auto& [name, text] : series->labels) {
      if (a.label(name) == b.label(name) || may_differ_on_one_card(name)) continue;
      if (contains(kHostLabels, name)) {
        host_label = name;
      } else if (to_lower(name) != "uuid") {
        return name;
      }
    }
  }
  if (!is_same_uuid) return first_non_empty({host_label, "uuid"});
  return uuid_of(a).empty() ? host_label : "";
}

}  // namespace cs::heatmap
