#include <set>

#include "cluster_status/telemetry/http.h"
#include "cluster_status/telemetry/use_sources.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/json.h"

namespace cs::telemetry {
namespace {

constexpr size_t kMostExactQueries = 32;
using Values = std::map<std::pair<std::string, Int>, double>;

// Labels such as a job's come and go, so each card's series are pooled. A length of 0 asks for the last sample.
std::string expression(View metric, Int length) {
  constexpr View kCard = "by (node, Hostname, hostname, instance, gpu)";
  return length == 0
             ? fill("max {} ({})", kCard, metric)
             : fill("sum {0} (sum_over_time({1}[{2}s])) / sum {0} (count_over_time({1}[{2}s]))", kCard, metric, length);
}

Values ask(const std::string& url, Int time, Int length) {
  const std::string query = fill("({}) or (100 * {})", expression("DCGM_FI_DEV_GPU_UTIL", length),
                                 expression("cluster_status_gpu_utilization_ratio", length));
  const HttpResponse response = http_get(url, "api/v1/query", {{"query", query}, {"time", std::to_string(time)}});
  const Json parsed = Json::parse(response.body);
  if (parsed.view()["status"].text() != "success")
    fail("it answered {} {}", response.status, parsed.view()["error"].text());
  Values values;
  for (const JsonView series : parsed.view()["data"]["result"].items()) {
    std::string host;
    for (const View label : {"node", "Hostname", "hostname", "instance"})
      host = host.empty() ? std::string(before(series["metric"][label].text(), ':')) : host;
    const auto pair = series["value"].items();
    const auto value = pair.size() == 2 ? pair[1].real() : std::nullopt;
    const auto gpu = series["metric"]["gpu"].integer();
    if (!gpu || !value || *value < 0 || *value > 100.5) continue;
    values[{host, *gpu}] = *value;
    values.try_emplace({std::string(before(host, '.')), *gpu}, *value);
  }
  return values;
}

// The next lower step of a ladder that rises by a quarter, so a shortened window never reaches into the job before.
Int rung_below(Int length) {
  Int rung = 1;
  while (rung + 1 + rung / 4 <= length) rung += 1 + rung / 4;
  return rung;
}

}  // namespace

UseSource prometheus_source(const std::string& url) {
  return [url](const std::vector<UseWindow>& windows) {
    std::map<std::pair<Int, Int>, Int> uses;
    const auto span = [](const UseWindow& window) {
      return std::pair(window.to, window.latest ? 0 : std::max<Int>(1, window.to - window.from));
    };
    for (const auto& window : windows) ++uses[span(window)];
    std::map<std::pair<Int, Int>, Values> answers;
    std::vector<std::optional<double>> means;
    for (const auto& window : windows) {
      auto key = span(window);
      // Each job has its own start. With many, only the spans that many cards share stay exact.
      if (key.second > 0 && uses.size() > kMostExactQueries &&
          static_cast<size_t>(uses[key]) * kMostExactQueries < windows.size())
        key.second = rung_below(key.second);
      if (!answers.contains(key)) answers[key] = ask(url, key.first, key.second);
      const auto found = answers[key].find({std::string(window.node), window.gpu});
      means.push_back(found == answers[key].end() ? std::nullopt : std::optional(found->second));
    }
    return means;
  };
}

}  // namespace cs::telemetry
