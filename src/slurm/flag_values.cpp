#include "flag_values.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include <fmt/format.h>

#include "cluster_status/model/job.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "fields.h"

namespace cs::slurm {
namespace {

// A type in one flag for GPUs holds for all of them.
void add_gpus(Request& request, NumberField field, std::string_view type, int64_t count) {
  if (count == 0) return;
  if (!type.empty() && !request.gpu_type.empty() && type != request.gpu_type) {
    throw UsageError("fit takes one type of GPU at a time");
  }
  if (!type.empty()) {
    request.gpu_type = type;
  }
  request.*field = count;
}

}  // namespace

int64_t require_flag_count(std::string_view flag, std::string_view value) {
  constexpr int64_t kMost = 1'000'000;
  const auto count = parse_count(value);
  if (!count || *count < 1 || *count > kMost) {
    throw UsageError(
        fmt::format("--{} needs a number from 1 up, not \"{}\"", flag, printable(value)));
  }
  return *count;
}

void store_gpus(Request& request, NumberField field, std::string_view flag,
                std::string_view value) {
  if (contains(value, ',')) {
    throw UsageError(fmt::format("--{}: fit takes one type of GPU at a time", flag));
  }
  if (!value.empty() && is_alpha(value.front()) && !contains(value, ':')) {
    add_gpus(request, field, value, 1);
    return;
  }
  const std::string_view count = after_last(value, ':');
  const std::string_view type = contains(value, ':') ? value.substr(0, value.rfind(':')) : "";
  add_gpus(request, field, type, count == "0" ? 0 : require_flag_count(flag, count));
}

void store_size(Request& request, NumberField field, std::string_view flag,
                std::string_view value) {
  const auto amount = parse_mebibytes(value);
  if (!amount || contains(value, '.')) {
    throw UsageError(fmt::format("--{} needs a whole size such as 500M or 64G, not \"{}\"", flag,
                                 printable(value)));
  }
  if (*amount == 0) {
    // sbatch reads a size of 0 as all of the node's memory.
    request.mem = kWholeNode;
  } else {
    request.*field = amount;
  }
}

void set_gres(Request& request, std::string_view flag, std::string_view list) {
  if (list == "none") return;
  bool has_gpus = false;
  for (const std::string& item : split_list(list)) {
    const Gres gres = read_gres(item);
    if (!gres.is_gpu()) {
      if (gres.count > 0) {
        request.extras[std::string(gres.name)] = gres.count;
      }
      continue;
    }
    if (has_gpus) {
      throw UsageError("--gres: fit takes one type of GPU at a time");
    }
    has_gpus = true;
    const bool lacks_count =
        std::ranges::count(item, ':') > 1 && !parse_count(after_last(item, ':'));
    if (lacks_count || gres.type.starts_with('-')) {
      throw UsageError(fmt::format("--gres needs gpu[:TYPE]:COUNT, not \"{}\"", printable(item)));
    }
    store_gpus(request, &Request::gpus_per_node, flag, fmt::format("{}:{}", gres.type, gres.count));
  }
}

void set_array(Request& request, std::string_view flag, std::string_view value) {
  std::string_view throttle = value;
  const std::string ranges = replace_all(replace_all(take_until(throttle, '%'), "[", ""), "]", "");
  const int64_t tasks =
      ranges.find_first_not_of("0123456789,-:") == std::string::npos ? count_range(ranges) : 0;
  if (tasks < 1) {
    throw UsageError(
        fmt::format("--array needs indices such as 0-15 or 1,3,5, not \"{}\"", printable(value)));
  }
  request.array_tasks = tasks;
  for (const std::string_view range : split(ranges, ',')) {
    request.array_last_index = std::max(
        request.array_last_index, parse_count(after_last(before(range, ':'), '-')).value_or(0));
  }
  if (!throttle.empty() && throttle != "0") {
    request.array_throttle = require_flag_count(flag, throttle);
  }
}

void set_hint(Request& request, std::string_view /*flag*/, std::string_view value) {
  for (const std::string& hint : split_list(to_lower(value))) {
    if (equals_any(hint, {"nomultithread", "compute_bound", "memory_bound"})) {
      request.one_thread_per_core = true;
    } else if (hint != "multithread") {
      throw UsageError(fmt::format(
          "--hint takes multithread, nomultithread, compute_bound or memory_bound, not \"{}\"",
          printable(hint)));
    }
  }
}

void set_overcommit(Request& request, std::string_view /*flag*/, std::string_view /*value*/) {
  request.tasks_share_cpus = true;
}

void set_threads_per_core(Request& request, std::string_view flag, std::string_view value) {
  if (require_flag_count(flag, value) == 1) {
    request.one_thread_per_core = true;
  }
}

void set_nice(Request& request, std::string_view /*flag*/, std::string_view value) {
  constexpr int64_t kUsualNice = 100;
  const auto nice = value.empty() ? kUsualNice : parse_int(value);
  if (!nice) {
    throw UsageError(fmt::format("--nice needs a number, not \"{}\"", printable(value)));
  }
  // Only an administrator may raise a job.
  request.nice = std::max<int64_t>(0, *nice);
}

void set_time(Request& request, std::string_view /*flag*/, std::string_view value) {
  constexpr days kLongest{365 * 100};
  const bool has_days_alone = value.size() > 1 && value.ends_with('-');
  const auto time = parse_clock(has_days_alone ? fmt::format("{}0", value) : std::string(value));
  if (time == 0s || equals_any(to_lower(value), {"infinite", "unlimited", "-1"})) {
    request.time = kUnlimited;
    return;
  }
  if (!time || *time > kLongest) {
    throw UsageError(
        fmt::format("--time needs MINUTES, H:MM:SS or D-H:MM:SS, not \"{}\"", printable(value)));
  }
  request.time = std::chrono::ceil<minutes>(*time);
}

void set_nodes(Request& request, std::string_view flag, std::string_view value) {
  const bool is_range = contains(value, '-');
  request.min_nodes = require_flag_count(flag, take_until(value, '-'));
  request.max_nodes.reset();
  if (!is_range) return;
  request.max_nodes = require_flag_count(flag, value);
  if (request.max_nodes < request.min_nodes) {
    throw UsageError("--nodes: the most is less than the least");
  }
}

void set_partitions(Request& request, std::string_view /*flag*/, std::string_view value) {
  request.partitions = split_list(value);
}

void set_exclusive(Request& request, std::string_view /*flag*/, std::string_view value) {
  if (!equals_any(to_lower(value), {"", "user", "mcs", "topo", "exclusive"})) {
    throw UsageError(
        fmt::format("--exclusive takes user, mcs, topo or nothing, not \"{}\"", printable(value)));
  }
  if (to_lower(value) == "user") {
    request.one_user_per_node = true;
  } else {
    request.whole_nodes = true;
  }
}

}  // namespace cs::slurm
