#include "output_path.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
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

// A number after the % pads the value with zeros.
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
    path += repeat("0", width - count_of(*value)) + *value;
    pattern = rest.substr(1);
  }
  path += pattern;
  return path;
}

}  // namespace

std::string job_output_path(const Job& job) {
  if (job.output_pattern.empty() && job.work_dir.empty()) return "";
  const std::string_view default_pattern = job.is_array_task() ? "slurm-%A_%a.out" : "slurm-%j.out";
  const std::string path =
      fill_placeholders(first_non_empty({job.output_pattern, default_pattern}), job);
  return path.starts_with('/') ? path : job.work_dir + "/" + path;
}

}  // namespace cs::slurm
