#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/history/records.h"
#include "cluster_status/model/job.h"
#include "cluster_status/net/http.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "use_sources.h"

namespace cs::heatmap {
namespace {

constexpr size_t kMostExactQueries = 32;

/// One query answers for every card.
struct QuerySpan {
  sys_seconds end;
  /// 0 asks for the last sample.
  seconds length = 0s;

  bool operator<(const QuerySpan& other) const {
    return std::tie(end, length) < std::tie(other.end, other.length);
  }
};

QuerySpan span_of(const history::UseWindow& window) {
  return {.end = window.to, .length = window.latest ? 0s : std::max(1s, window.to - window.from)};
}

// Labels such as a job's come and go, so each card's series are pooled.
std::string promql_for(std::string_view metric, seconds length) {
  constexpr std::string_view kByCard = "by (node, Hostname, hostname, instance, gpu)";
  if (length == 0s) return fmt::format("max {} ({})", kByCard, metric);
  return fmt::format("sum {0} (sum_over_time({1}[{2}s])) / sum {0} (count_over_time({1}[{2}s]))",
                     kByCard, metric, length.count());
}

std::string host_in_labels(const ordered_json& labels) {
  for (const char* label : {"node", "Hostname", "hostname", "instance"}) {
    std::string host(before(as_text(member_of(labels, label)), ':'));
    if (!host.empty()) return host;
  }
  return "";
}

std::map<CardId, double> query_prometheus(const std::string& url, QuerySpan span) {
  const std::string query =
      fmt::format("({}) or (100 * {})", promql_for("DCGM_FI_DEV_GPU_UTIL", span.length),
                  promql_for("cluster_status_gpu_utilization_ratio", span.length));
  const net::HttpResponse response = net::http_get(
      url, "api/v1/query", {{"query", query}, {"time", std::to_string(to_unix(span.end))}});
  const ordered_json json = parse_outside_json(response.body);
  if (member_of(json, "status") != "success") {
    throw std::runtime_error(
        fmt::format("it answered {} {}", response.status, as_text(member_of(json, "error"))));
  }

  std::map<CardId, double> values;
  for (const ordered_json& series : member_of(member_of(json, "data"), "result")) {
    const ordered_json& labels = member_of(series, "metric");
    const ordered_json& time_and_value = member_of(series, "value");
    if (!time_and_value.is_array() || time_and_value.size() != 2) continue;
    const auto gpu = as_integer(member_of(labels, "gpu"));
    const auto value = as_number(time_and_value[1]);
    if (!gpu || !value || !is_plausible_percent(value)) continue;

    const std::string host = host_in_labels(labels);
    values[{.node = host, .index = *gpu}] = *value;
    values.try_emplace({.node = std::string(before(host, '.')), .index = *gpu}, *value);
  }
  return values;
}

// The next lower step of a ladder that rises by a quarter. A window that is shortened never reaches
// into the job before.
seconds rounded_down_length(seconds length) {
  seconds rung = 1s;
  while (rung + 1s + rung / 4 <= length) {
    rung += 1s + rung / 4;
  }
  return rung;
}

}  // namespace

history::UseAnswers ask_prometheus(const std::string& url,
                                   const std::vector<history::UseWindow>& windows) {
  std::map<QuerySpan, size_t> uses;
  for (const history::UseWindow& window : windows) {
    ++uses[span_of(window)];
  }

  std::map<QuerySpan, std::map<CardId, double>> results;
  history::UseAnswers answers;
  for (const history::UseWindow& window : windows) {
    QuerySpan span = span_of(window);
    // Each job has its own start. With many, only the spans that many cards share stay exact.
    const bool is_rare =
        uses.size() > kMostExactQueries && uses.at(span) * kMostExactQueries < windows.size();
    if (is_rare && span.length > 0s) {
      span.length = rounded_down_length(span.length);
    }

    if (!results.contains(span)) {
      results[span] = query_prometheus(url, span);
    }
    answers.emplace_back();
    if (const double* value = find_value(
            results[span], CardId{.node = std::string(window.node), .index = window.gpu})) {
      answers.back() = *value;
    }
  }
  return answers;
}

}  // namespace cs::heatmap
