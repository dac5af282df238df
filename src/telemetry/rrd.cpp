#include "cluster_status/os/process.h"
#include "cluster_status/telemetry/use_sources.h"
#include "cluster_status/text/format.h"

namespace cs::telemetry {
namespace {

using Files = std::map<std::pair<std::string, Int>, std::string>;

// Matches `path` against a pattern of literal text, *, {node} and {gpu}.
bool match(View pattern, View path, std::pair<std::string, Int>& card) {
  const bool node = skip(pattern, "{node}");
  const bool gpu = !node && skip(pattern, "{gpu}");
  if (!node && !gpu && !skip(pattern, "*"))
    return pattern.empty() ? path.empty()
                           : path.starts_with(pattern[0]) && match(pattern.substr(1), path.substr(1), card);
  for (size_t length = before(path, '/').size() + 1; length-- > 0;) {
    const View part = path.substr(0, length);
    if ((gpu && !to_count(part)) || (node && part.empty()) || !match(pattern, path.substr(length), card)) continue;
    if (node) card.first = part;
    if (gpu) card.second = *to_count(part);
    return true;
  }
  return false;
}

Files find_files(const std::string& pattern) {
  if (!contains(pattern, "{node}") || !contains(pattern, "{gpu}")) fail("RRD_PATTERN needs {{node}} and {{gpu}} in it");
  Files files;
  for (const auto& path : os::glob(replace_all(replace_all(pattern, "{node}", "*"), "{gpu}", "*"))) {
    // rrdtool reads its commands a line each, with quotes and no escapes.
    if (std::pair<std::string, Int> card; match(pattern, path, card) && path.find_first_of("\"\n") == npos)
      files.emplace(card, path);
  }
  if (files.empty()) fail("no file matches {}", pattern);
  return files;
}

// Each row is "TIME: VALUE ...", and stands for the step that ends at TIME.
std::optional<double> mean_of(View rows, const UseWindow& window) {
  std::vector<std::pair<Int, std::optional<double>>> points;
  while (!rows.empty()) {
    View row = take_line(rows);
    if (const auto time = to_int(trim(take(row, ':')))) points.emplace_back(*time, to_double(before(trim(row), ' ')));
  }
  const Int step = points.size() > 1 ? points[1].first - points[0].first : 1;
  double sum = 0;
  double weight = 0;
  for (const auto& [time, value] : points) {
    const auto overlap = static_cast<double>(std::min(time, window.to) - std::max(time - step, window.from));
    if (!value || *value < 0 || *value > 100.5 || overlap <= 0) continue;
    if (window.latest) sum = weight = 0;
    sum += *value * overlap;
    weight += overlap;
  }
  return weight > 0 ? std::optional(sum / weight) : std::nullopt;
}

}  // namespace

std::vector<std::pair<std::string, Int>> rrd_nodes(const std::string& pattern) {
  std::map<std::string, Int> counts;
  for (const auto& [card, path] : find_files(pattern)) counts[card.first] = std::min<Int>(card.second + 1, 64);
  return {counts.begin(), counts.end()};
}

UseSource rrd_source(const std::string& pattern) {
  return [pattern](const std::vector<UseWindow>& windows) {
    Files files = find_files(pattern);
    for (const auto& [card, path] : Files(files))
      files.try_emplace({std::string(before(card.first, '.')), card.second}, path);
    std::vector<std::optional<double>> means(windows.size());
    // One rrdtool for a thousand fetches keeps its output in bounds.
    for (size_t next = 0; next < windows.size();) {
      os::Command command{{"rrdtool", "-"}, 30'000, {{"LC_ALL", "C"}}};
      std::vector<size_t> asked;
      for (; next < windows.size() && asked.size() < 1000; ++next) {
        const auto file = files.find({std::string(windows[next].node), windows[next].gpu});
        if (file == files.end()) continue;
        command.input += fill("fetch \"{}\" AVERAGE -s {} -e {}\n", file->second, windows[next].from, windows[next].to);
        asked.push_back(next);
      }
      const os::Result result = os::run(command);
      if (!result.ok()) fail("{}", result.cause());
      View rest = result.out;
      for (const size_t index : asked) {
        const View start = rest;
        for (View line; !rest.empty() && !line.starts_with("OK ") && !line.starts_with("ERROR");)
          line = take_line(rest);
        means[index] = mean_of(start.substr(0, start.size() - rest.size()), windows[index]);
      }
    }
    return means;
  };
}

}  // namespace cs::telemetry
