#include "output_path.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs::slurm {
namespace {

std::optional<std::string> value_of_placeholder(const Job& job, char letter) {
  // What Slurm puts for the task of a job that is no array.
  constexpr const char* kNoTask = "4294967294";
  switch (letter) {
    case 'j':
    case 'J':
      return job.number;
    case 'A':
      return job.is_array_task() ? std::string(job.array_id()) : job.number;
    case 'a':
      return job.is_array_task() ? job.id.substr(job.id.find('_') + 1) : kNoTask;
    case 'b':
      return std::to_string(parse_count(after_last(job.id, '_')).value_or(0) % 10);
    case 'r':
      return std::to_string(job.restarts);
    case 'x':
      return job.name;
    case 'u':
      return job.user;
    case 'N': {
      const std::vector<std::string> nodes = expand_hosts(job.nodes);
      return nodes.empty() ? "" : nodes.front();
    }
    case 'n':
    case 't':
      return "0";
    case 's':
      return "batch";
    case '%':
      return "%";
    default:
      return std::nullopt;
  }
}

// One of them anywhere turns every placeholder off. Two stand for one.
std::string without_backslashes(std::string_view pattern) {
  std::string path;
  while (!pattern.empty()) {
    path += take_until(pattern, '\\');
    if (consume_prefix(pattern, "\\")) {
      path += '\\';
    }
  }
  return path;
}

// A number after the % pads a numeric value with zeros.
std::string fill_placeholders(std::string_view pattern, const Job& job) {
  constexpr int64_t kWidestPadding = 10;
  std::string path;
  while (contains(pattern, '%')) {
    path += take_until(pattern, '%');
    std::string_view rest = pattern;
    const int64_t width =
        std::min(parse_count(take_while(rest, is_digit)).value_or(0), kWidestPadding);
    const auto value = rest.empty() ? std::nullopt : value_of_placeholder(job, rest.front());
    if (!value) {
      path += '%';
      continue;
    }
    const bool is_text = contains("xuNs%", rest.front());
    path += repeat("0", is_text ? 0 : width - count_of(*value)) + *value;
    pattern = rest.substr(1);
  }
  path += pattern;
  return path;
}

}  // namespace

std::string output_path(std::string_view pattern, const Job& job) {
  const std::string_view default_pattern = job.is_array_task() ? "slurm-%A_%a.out" : "slurm-%j.out";
  const std::string path =
      contains(pattern, '\\') ? without_backslashes(pattern)
                              : fill_placeholders(first_non_empty({pattern, default_pattern}), job);
  return path.starts_with('/') ? path : job.work_dir + "/" + path;
}

}  // namespace cs::slurm
