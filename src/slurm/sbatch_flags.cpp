#include "sbatch_flags.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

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

using Value = SbatchFlag::Value;

int64_t require_flag_count(std::string_view flag, std::string_view value) {
  constexpr int64_t kMost = 1'000'000;
  const auto count = parse_count(value);
  if (!count || *count < 1 || *count > kMost) {
    throw UsageError(
        fmt::format("--{} needs a number from 1 up, not \"{}\"", flag, printable(value)));
  }
  return *count;
}

template <std::string Request::*field>
void set_text(Request& request, std::string_view /*flag*/, std::string_view value) {
  request.*field = value;
}

template <std::vector<std::string> Request::*field>
void set_hosts(Request& request, std::string_view /*flag*/, std::string_view value) {
  request.*field = expand_hosts(value);
}

template <std::optional<int64_t> Request::*field>
void set_count(Request& request, std::string_view flag, std::string_view value) {
  request.*field = require_flag_count(flag, value);
}

// A type in one flag for GPUs holds for all of them.
template <std::optional<int64_t> Request::*field>
void add_gpus(Request& request, std::string_view type, int64_t count) {
  if (count == 0) return;
  if (!type.empty() && !request.gpu_type.empty() && type != request.gpu_type) {
    throw UsageError("fit takes one type of GPU at a time");
  }
  if (!type.empty()) {
    request.gpu_type = type;
  }
  request.*field = count;
}

// The value is "COUNT", "TYPE:COUNT" or "TYPE".
template <std::optional<int64_t> Request::*field>
void set_gpus(Request& request, std::string_view flag, std::string_view value) {
  if (contains(value, ',')) {
    throw UsageError(fmt::format("--{}: fit takes one type of GPU at a time", flag));
  }
  if (!value.empty() && is_alpha(value.front()) && !contains(value, ':')) {
    add_gpus<field>(request, value, 1);
    return;
  }
  const std::string_view count = after_last(value, ':');
  const std::string_view type = contains(value, ':') ? value.substr(0, value.rfind(':')) : "";
  add_gpus<field>(request, type, count == "0" ? 0 : require_flag_count(flag, count));
}

template <std::optional<int64_t> Request::*field>
void set_memory(Request& request, std::string_view flag, std::string_view value) {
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
    set_gpus<&Request::gpus_per_node>(request, flag, fmt::format("{}:{}", gres.type, gres.count));
  }
}

// Such as "0-15:4,20%2".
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

constexpr auto kFlags = std::to_array<SbatchFlag>({
    {.name = "account",
     .letter = 'A',
     .value = Value::Required,
     .apply = set_text<&Request::account>},
    {.name = "acctg-freq", .value = Value::Required},
    {.name = "array",
     .letter = 'a',
     .value = Value::Required,
     .apply = set_array,
     .affects_placement = true},
    {.name = "batch",
     .value = Value::Required,
     .affects_placement = true,
     .is_for_batch_only = true},
    {.name = "bb", .value = Value::Required, .affects_placement = true},
    {.name = "bbf", .value = Value::Required, .affects_placement = true},
    {.name = "begin", .letter = 'b', .value = Value::Required, .affects_placement = true},
    {.name = "chdir", .letter = 'D', .value = Value::Required},
    {.name = "cluster-constraint", .value = Value::Required, .affects_placement = true},
    {.name = "clusters", .letter = 'M', .value = Value::Required, .affects_placement = true},
    {.name = "comment", .value = Value::Required},
    {.name = "consolidate-segments", .affects_placement = true},
    {.name = "constraint",
     .letter = 'C',
     .value = Value::Required,
     .apply = set_text<&Request::constraint>},
    {.name = "container", .value = Value::Required},
    {.name = "container-id", .value = Value::Required},
    {.name = "container-type", .value = Value::Required},
    {.name = "contiguous", .affects_placement = true},
    {.name = "core-spec", .letter = 'S', .value = Value::Required, .affects_placement = true},
    {.name = "cores-per-socket", .value = Value::Required, .affects_placement = true},
    {.name = "cpu-freq", .value = Value::Required},
    {.name = "cpus-per-gpu", .value = Value::Required, .apply = set_count<&Request::cpus_per_gpu>},
    {.name = "cpus-per-task",
     .letter = 'c',
     .value = Value::Required,
     .apply = set_count<&Request::cpus_per_task>},
    {.name = "deadline", .value = Value::Required, .affects_placement = true},
    {.name = "delay-boot", .value = Value::Required},
    {.name = "dependency", .letter = 'd', .value = Value::Required, .affects_placement = true},
    {.name = "distribution", .letter = 'm', .value = Value::Required, .affects_placement = true},
    {.name = "error", .letter = 'e', .value = Value::Required, .is_for_batch_only = true},
    {.name = "exclude",
     .letter = 'x',
     .value = Value::Required,
     .apply = set_hosts<&Request::excluded_nodes>},
    {.name = "exclusive",
     .value = Value::Optional,
     .apply = set_exclusive,
     .affects_placement = true},
    {.name = "export", .value = Value::Required},
    {.name = "export-file", .value = Value::Required, .is_for_batch_only = true},
    {.name = "extra", .value = Value::Required, .affects_placement = true},
    {.name = "extra-node-info", .letter = 'B', .value = Value::Required, .affects_placement = true},
    {.name = "get-user-env", .value = Value::Optional, .is_for_batch_only = true},
    {.name = "gid", .value = Value::Required},
    {.name = "gpu-bind", .value = Value::Required},
    {.name = "gpu-freq", .value = Value::Required},
    {.name = "gpus", .letter = 'G', .value = Value::Required, .apply = set_gpus<&Request::gpus>},
    {.name = "gpus-per-node", .value = Value::Required, .apply = set_gpus<&Request::gpus_per_node>},
    {.name = "gpus-per-socket", .value = Value::Required, .affects_placement = true},
    {.name = "gpus-per-task", .value = Value::Required, .apply = set_gpus<&Request::gpus_per_task>},
    {.name = "gres", .value = Value::Required, .apply = set_gres},
    {.name = "gres-flags", .value = Value::Required, .affects_placement = true},
    {.name = "hint", .value = Value::Required, .apply = set_hint, .affects_placement = true},
    {.name = "hold", .letter = 'H', .affects_placement = true},
    {.name = "ignore-pbs", .is_for_batch_only = true},
    {.name = "input", .letter = 'i', .value = Value::Required, .is_for_batch_only = true},
    {.name = "job-name", .letter = 'J', .value = Value::Required},
    {.name = "kill-on-invalid-dep", .value = Value::Required, .is_for_batch_only = true},
    {.name = "licenses", .letter = 'L', .value = Value::Required, .affects_placement = true},
    {.name = "mail-type", .value = Value::Required},
    {.name = "mail-user", .value = Value::Required},
    {.name = "mcs-label", .value = Value::Required, .affects_placement = true},
    {.name = "mem", .value = Value::Required, .apply = set_memory<&Request::mem>},
    {.name = "mem-bind", .value = Value::Required},
    {.name = "mem-per-cpu", .value = Value::Required, .apply = set_memory<&Request::mem_per_cpu>},
    {.name = "mem-per-gpu", .value = Value::Required, .apply = set_memory<&Request::mem_per_gpu>},
    {.name = "mem-update", .value = Value::Required},
    {.name = "mincpus",
     .value = Value::Required,
     .apply = set_count<&Request::min_cpus_per_node>,
     .affects_placement = true},
    {.name = "network", .value = Value::Required, .affects_placement = true},
    {.name = "nice", .value = Value::Optional, .apply = set_nice, .affects_placement = true},
    {.name = "no-kill", .letter = 'k', .value = Value::Optional},
    {.name = "no-requeue", .is_for_batch_only = true},
    {.name = "nodefile", .letter = 'F', .value = Value::Required, .affects_placement = true},
    {.name = "nodelist",
     .letter = 'w',
     .value = Value::Required,
     .apply = set_hosts<&Request::required_nodes>},
    {.name = "nodes", .letter = 'N', .value = Value::Required, .apply = set_nodes},
    {.name = "ntasks",
     .letter = 'n',
     .value = Value::Required,
     .apply = set_count<&Request::tasks>},
    {.name = "ntasks-per-core",
     .value = Value::Required,
     .apply = set_count<&Request::tasks_per_core>,
     .affects_placement = true},
    {.name = "ntasks-per-gpu",
     .value = Value::Required,
     .apply = set_count<&Request::tasks_per_gpu>,
     .affects_placement = true},
    {.name = "ntasks-per-node",
     .value = Value::Required,
     .apply = set_count<&Request::tasks_per_node>},
    {.name = "ntasks-per-socket", .value = Value::Required, .affects_placement = true},
    {.name = "oom-kill-step", .value = Value::Optional},
    {.name = "open-mode", .value = Value::Required, .is_for_batch_only = true},
    {.name = "output", .letter = 'o', .value = Value::Required, .is_for_batch_only = true},
    {.name = "overcommit", .letter = 'O', .apply = set_overcommit, .affects_placement = true},
    {.name = "oversubscribe", .letter = 's', .affects_placement = true},
    {.name = "parsable", .is_for_batch_only = true},
    {.name = "partition", .letter = 'p', .value = Value::Required, .apply = set_partitions},
    {.name = "power", .value = Value::Required},
    {.name = "prefer", .value = Value::Required, .affects_placement = true},
    {.name = "priority", .value = Value::Required},
    {.name = "profile", .value = Value::Required},
    {.name = "propagate", .value = Value::Optional},
    {.name = "qos", .letter = 'q', .value = Value::Required, .apply = set_text<&Request::qos>},
    {.name = "quiet", .letter = 'Q'},
    {.name = "reboot", .affects_placement = true},
    {.name = "requeue", .is_for_batch_only = true},
    {.name = "reservation", .value = Value::Required, .apply = set_text<&Request::reservation>},
    {.name = "resources", .value = Value::Required, .affects_placement = true},
    {.name = "resv-ports", .value = Value::Optional},
    {.name = "segment", .value = Value::Required, .affects_placement = true},
    {.name = "signal", .value = Value::Required},
    {.name = "sockets-per-node", .value = Value::Required, .affects_placement = true},
    {.name = "spread-job", .affects_placement = true},
    {.name = "spread-segments", .affects_placement = true},
    {.name = "stepmgr"},
    {.name = "switches", .value = Value::Required, .affects_placement = true},
    {.name = "test-only", .is_for_batch_only = true},
    {.name = "thread-spec", .value = Value::Required, .affects_placement = true},
    {.name = "threads-per-core",
     .value = Value::Required,
     .apply = set_threads_per_core,
     .affects_placement = true},
    {.name = "time", .letter = 't', .value = Value::Required, .apply = set_time},
    {.name = "time-min", .value = Value::Required, .affects_placement = true},
    {.name = "tmp", .value = Value::Required, .affects_placement = true},
    {.name = "tres-bind", .value = Value::Required},
    {.name = "tres-per-task", .value = Value::Required, .affects_placement = true},
    {.name = "uid", .value = Value::Required},
    {.name = "use-min-nodes", .affects_placement = true},
    {.name = "verbose", .letter = 'v'},
    {.name = "wait", .letter = 'W', .is_for_batch_only = true},
    {.name = "wait-all-nodes", .value = Value::Required, .is_for_batch_only = true},
    {.name = "wckey", .value = Value::Required},
    {.name = "wrap", .value = Value::Required},
});

const SbatchFlag* find_long_flag(std::string_view name) {
  // Two flags have a second name.
  if (name == "cluster") return sbatch_flag_named("clusters");
  if (name == "tasks-per-node") return sbatch_flag_named("ntasks-per-node");
  if (const SbatchFlag* exact = find_by_name(kFlags, name)) return exact;
  const auto starts_so = [&](const SbatchFlag& flag) { return flag.name.starts_with(name); };
  if (std::ranges::count_if(kFlags, starts_so) != 1) return nullptr;
  return &*std::ranges::find_if(kFlags, starts_so);
}

const SbatchFlag* find_short_flag(char letter) {
  const auto* found = std::find_if(kFlags.begin(), kFlags.end(),
                                   [&](const SbatchFlag& flag) { return flag.letter == letter; });
  return found == kFlags.end() ? nullptr : found;
}

}  // namespace

const SbatchFlag* sbatch_flag_named(std::string_view name) { return find_by_name(kFlags, name); }

const SbatchFlag* find_sbatch_flag(std::string_view flag) {
  if (consume_prefix(flag, "--")) return find_long_flag(flag);
  return flag.size() == 2 && flag[1] != 0 ? find_short_flag(flag[1]) : nullptr;
}

const SbatchFlag& require_sbatch_flag(std::string_view flag) {
  const SbatchFlag* found = find_sbatch_flag(flag);
  if (found == nullptr) {
    throw UsageError(unknown_flag_text(flag));
  }
  return *found;
}

std::string unknown_flag_text(std::string_view flag) {
  constexpr size_t kMostTypos = 2;
  const std::string text = fmt::format("{} is not a flag of sbatch", excerpt(flag));
  take_while(flag, [](char c) { return c == '-'; });
  const std::vector<std::string> names = names_of(kFlags);
  const std::string closest(
      closest_match(flag, std::vector<std::string_view>(names.begin(), names.end())));
  return edit_distance(flag, closest) <= std::min(kMostTypos, flag.size() / 2)
             ? fmt::format("{} (did you mean --{}?)", text, closest)
             : text;
}

}  // namespace cs::slurm
