#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/history/records.h"
#include "cluster_status/model/job.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/process.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "squares.h"
#include "use_sources.h"

namespace cs::heatmap {
namespace {

// One rrdtool for this many fetches keeps its output in bounds.
constexpr size_t kFetchesPerRun = 1000;

// Matches `path` against a pattern of literal text, *, {node} and {gpu}. None of the three takes in
// a slash.
bool match_rrd_path(std::string_view pattern, std::string_view path, CardId& card) {
  if (pattern.empty()) return path.empty();
  const bool is_node = consume_prefix(pattern, "{node}");
  const bool is_gpu = !is_node && consume_prefix(pattern, "{gpu}");
  if (!is_node && !is_gpu && !consume_prefix(pattern, "*")) {
    return path.starts_with(pattern.front()) &&
           match_rrd_path(pattern.substr(1), path.substr(1), card);
  }

  for (int64_t length = count_of(before(path, '/')); length >= 0; --length) {
    const std::string_view part = path.substr(0, static_cast<size_t>(length));
    const auto number = parse_count(part);
    if ((is_gpu && !number) || (is_node && part.empty())) continue;
    if (!match_rrd_path(pattern, path.substr(part.size()), card)) continue;
    if (is_node) {
      card.node = part;
    }
    if (is_gpu) {
      card.index = *number;
    }
    return true;
  }
  return false;
}

std::map<CardId, std::string> find_rrd_files(const std::string& pattern) {
  if (!contains(pattern, "{node}") || !contains(pattern, "{gpu}")) {
    throw std::runtime_error("RRD_PATTERN needs {node} and {gpu} in it");
  }
  std::map<CardId, std::string> files;
  for (const std::string& path :
       os::glob(replace_all(replace_all(pattern, "{node}", "*"), "{gpu}", "*"))) {
    // rrdtool reads its commands a line each, with quotes and no escapes.
    const bool can_be_quoted = !contains_any(path, {"\"", "\n"});
    CardId card;
    if (can_be_quoted && match_rrd_path(pattern, path, card)) {
      files.emplace(card, path);
    }
  }
  if (files.empty()) {
    throw std::runtime_error(fmt::format("no file matches {}", pattern));
  }
  return files;
}

/// It stands for the step that ends at its time.
struct RrdPoint {
  sys_seconds time;
  std::optional<double> value;
};

// Takes one fetch's rows, "TIME: VALUE ...", up to the line that ends them.
std::vector<RrdPoint> take_rrd_points(std::string_view& output) {
  std::vector<RrdPoint> points;
  while (!output.empty()) {
    std::string_view row = take_line(output);
    if (starts_with_any(row, {"OK ", "ERROR"})) break;
    if (const auto time = parse_int(trim(take_until(row, ':')))) {
      points.push_back({.time = from_unix(*time), .value = parse_double(before(trim(row), ' '))});
    }
  }
  return points;
}

std::optional<double> mean_of_points(const std::vector<RrdPoint>& points,
                                     const history::UseWindow& window) {
  const seconds step = points.size() > 1 ? points[1].time - points[0].time : 1s;
  double sum = 0;
  double weight = 0;
  for (const auto& [time, value] : points) {
    const seconds overlap = std::min(time, window.to) - std::max(time - step, window.from);
    if (!value || !is_plausible_percent(value) || overlap <= 0s) continue;
    if (window.latest) {
      sum = 0;
      weight = 0;
    }
    sum += *value * static_cast<double>(overlap.count());
    weight += static_cast<double>(overlap.count());
  }
  if (weight <= 0) return std::nullopt;
  return sum / weight;
}

// By the square that each is for.
std::map<CardId, std::string> match_rrd_files(const std::string& pattern, CardMatcher& matcher) {
  std::map<std::string, std::map<int64_t, std::string>> paths_by_node;
  for (const auto& [card, path] : find_rrd_files(pattern)) {
    paths_by_node[matcher.name_of(card.node)].try_emplace(card.index, path);
  }

  std::map<CardId, std::string> files;
  for (const auto& [name, paths] : paths_by_node) {
    std::vector<Device> devices;
    for (const auto& [index, path] : paths) {
      devices.push_back({.bus_place = index});
    }
    const CardNumbers squares = matcher.squares_of(name, devices);
    auto square = squares.begin();
    for (const auto& [index, path] : paths) {
      if (const auto number = *square++) {
        files.emplace(CardId{.node = name, .index = *number}, path);
      }
    }
  }
  return files;
}

class RrdSource final : public SiteSource {
 public:
  RrdSource(const std::string& pattern, CardMatcher& matcher)
      : matcher_(matcher), files_(match_rrd_files(pattern, matcher)) {}

  MeasuredNodes measured_nodes() const override {
    MeasuredNodes nodes;
    for (const auto& [card, path] : files_) {
      count_measured_card(nodes, card);
    }
    return nodes;
  }

  history::UseAnswers ask(const std::vector<history::UseWindow>& windows) override;

 private:
  const CardMatcher& matcher_;
  std::map<CardId, std::string> files_;
};

history::UseAnswers RrdSource::ask(const std::vector<history::UseWindow>& windows) {
  history::UseAnswers answers(windows.size());
  size_t next = 0;
  while (next < windows.size()) {
    os::Command command{.argv = {"rrdtool", "-"}, .timeout = 30s, .env = {{"LC_ALL", "C"}}};
    std::vector<size_t> asked;
    for (; next < windows.size() && asked.size() < kFetchesPerRun; ++next) {
      const history::UseWindow& window = windows[next];
      if (const std::string* path = find_value(
              files_, CardId{.node = matcher_.name_of(window.node), .index = window.gpu})) {
        command.input += fmt::format("fetch \"{}\" AVERAGE -s {} -e {}\n", *path,
                                     to_unix(window.from), to_unix(window.to));
        asked.push_back(next);
      }
    }

    const os::ProcessResult result = os::run(command);
    if (!result.ok()) {
      throw std::runtime_error(result.cause());
    }
    std::string_view output = result.out;
    for (const size_t index : asked) {
      answers[index] = mean_of_points(take_rrd_points(output), windows[index]);
    }
  }
  return answers;
}

}  // namespace

std::unique_ptr<SiteSource> open_rrd_files(const std::string& pattern, CardMatcher& matcher) {
  return std::make_unique<RrdSource>(pattern, matcher);
}

}  // namespace cs::heatmap
