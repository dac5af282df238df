#include "sbatch_flags.h"

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "flag_values.h"

namespace cs::slurm {
namespace {

using Value = SbatchFlag::Value;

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
    {.name = "mem", .value = Value::Required, .apply = set_size<&Request::mem>},
    {.name = "mem-bind", .value = Value::Required},
    {.name = "mem-per-cpu", .value = Value::Required, .apply = set_size<&Request::mem_per_cpu>},
    {.name = "mem-per-gpu", .value = Value::Required, .apply = set_size<&Request::mem_per_gpu>},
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
