// The jobs on this node, from Slurm's cgroups, v1 or v2. Whatever vanishes while it is read is simply left out.
#pragma once

#include <map>

#include "cluster_status/text/strings.h"

namespace cs::telemetry {

struct Host {
  std::string proc = "/proc", cgroups = "/sys/fs/cgroup";
  /// Where several slurmd share the host, whose cgroups to read; empty reads all.
  std::string node = {};
};

struct JobGroup {
  std::optional<Int> uid;
  /// Without slurmstepd, where it has a cgroup of its own.
  std::vector<Int> pids;
  /// Empty unless the job is confined to some.
  std::vector<Int> cpus;
  /// Bytes: resident and mapped, and the limit.
  std::optional<Int> memory_used, memory_limit;
  std::optional<double> cpu_seconds;
};

/// By job id.
std::map<std::string, JobGroup> find_jobs(const Host& host);

/// A variable of a process. Empty where it has none, or we may not look.
std::string process_variable(const Host& host, Int pid, View name);
/// The first word after `key` on the line that starts with it: for /proc's and cgroups' tables.
View table_value(View table, View key);

}  // namespace cs::telemetry
