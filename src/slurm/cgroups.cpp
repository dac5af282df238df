#include "cgroups.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/os/files.h"
#include "cluster_status/os/proc.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs::slurm {
namespace {

using scheduler::JobProcesses;
using scheduler::NodeLocation;
using JobsById = std::map<std::string, JobProcesses>;

// v1 writes "no limit" as the largest multiple of a page.
constexpr int64_t kNoMemoryLimit = int64_t{1} << 59;
constexpr int kDeepestCgroup = 8;

std::string read_cgroup_file(const std::string& folder, std::string_view name) {
  return os::read_file(fmt::format("{}/{}", folder, name), 16 * os::kMebibyte).value_or("");
}

// slurmstepd has a cgroup named "slurm" to itself. Its processes go to `daemons`.
void collect_pids(const std::string& folder, std::vector<int64_t>& pids,
                  std::vector<int64_t>& daemons, int depth = 0) {
  const std::string text = read_cgroup_file(folder, "cgroup.procs");
  for (const std::string_view line : split_lines(text)) {
    if (const auto pid = parse_count(line); pid > 0) {
      pids.push_back(*pid);
    }
  }
  if (depth >= kDeepestCgroup) return;
  for (const std::string& name : os::list_subdirs(folder)) {
    collect_pids(fmt::format("{}/{}", folder, name), name == "slurm" ? daemons : pids, daemons,
                 depth + 1);
  }
}

std::optional<int64_t> memory_in_use(std::string_view statistics, std::string_view resident_key,
                                     std::string_view mapped_key) {
  const auto resident = parse_int(os::table_value(statistics, resident_key));
  if (!resident) return std::nullopt;
  return *resident + parse_int(os::table_value(statistics, mapped_key)).value_or(0);
}

std::optional<int64_t> read_memory_limit(const std::string& folder, std::string_view file) {
  const auto limit = parse_int(trim(read_cgroup_file(folder, file)));
  if (limit >= kNoMemoryLimit) return std::nullopt;
  return limit;
}

std::vector<int64_t> read_cpu_list(const std::string& folder, std::string_view file) {
  return expand_range(trim(read_cgroup_file(folder, file)));
}

void read_v1_job(const std::string& folder, std::string_view controller, JobProcesses& job) {
  std::vector<int64_t> daemons;
  if (job.pids.empty()) {
    collect_pids(folder, job.pids, daemons);
  }

  if (controller == "cpuset") {
    job.cpus = read_cpu_list(folder, "cpuset.cpus");
  } else if (controller == "memory") {
    const std::string statistics = read_cgroup_file(folder, "memory.stat");
    job.memory_used = memory_in_use(statistics, "total_rss", "total_mapped_file");
    if (!job.memory_used) {
      job.memory_used = memory_in_use(statistics, "rss", "mapped_file");
    }
    job.memory_limit = read_memory_limit(folder, "memory.limit_in_bytes");
  } else if (contains(controller, "cpuacct")) {
    if (const auto nanoseconds = parse_double(trim(read_cgroup_file(folder, "cpuacct.usage")))) {
      job.cpu_seconds = *nanoseconds / 1e9;
    }
  }
}

// Under `top` are the folders uid_N/job_N.
void find_v1_jobs_under(const std::string& top, std::string_view controller, JobsById& jobs) {
  for (const std::string& owner : os::list_subdirs(top)) {
    std::string_view uid = owner;
    if (!consume_prefix(uid, "uid_")) continue;
    for (const std::string& name : os::list_subdirs(fmt::format("{}/{}", top, owner))) {
      std::string_view id = name;
      if (!consume_prefix(id, "job_") || !parse_int(id)) continue;
      JobProcesses& job = jobs[std::string(id)];
      job.uid = parse_int(uid);
      read_v1_job(fmt::format("{}/{}/{}", top, owner, name), controller, job);
    }
  }
}

// Slurm's folders are near the top, unless slurmd runs in a container or has a slice of its own.
// `is_wanted` is given a folder's name.
std::vector<std::string> find_cgroups(const std::string& root,
                                      const std::function<bool(std::string_view)>& is_wanted) {
  constexpr size_t kMostFolders = 5000;
  std::vector<std::string> found;
  std::vector<std::string> folders{root};
  for (size_t next = 0; next < std::min(folders.size(), kMostFolders); ++next) {
    for (const std::string& name : os::list_subdirs(folders[next])) {
      std::string path = fmt::format("{}/{}", folders[next], name);
      if (is_wanted(name)) {
        found.push_back(std::move(path));
      } else {
        folders.push_back(std::move(path));
      }
    }
  }
  return found;
}

bool is_for_node(std::string_view name_in_folder, const NodeLocation& location) {
  return name_in_folder.empty() || location.node.empty() || name_in_folder == location.node;
}

// The freezer comes first, since it is the one that tracks processes.
constexpr std::array<std::string_view, 6> kV1Controllers{"freezer", "cpuset",      "memory",
                                                         "cpuacct", "cpu,cpuacct", "devices"};

// Each controller has "slurm", or "slurm_NODE".
void find_v1_jobs(const NodeLocation& location, JobsById& jobs) {
  const auto is_slurms = [](std::string_view name) {
    return name == "slurm" || name.starts_with("slurm_");
  };
  for (const std::string_view controller : kV1Controllers) {
    const std::string root = fmt::format("{}/{}", location.cgroup_root, controller);
    for (const std::string& top : find_cgroups(root, is_slurms)) {
      std::string_view node = base_name(top);
      take_until(node, '_');
      if (is_for_node(node, location)) {
        find_v1_jobs_under(top, controller, jobs);
      }
    }
  }
}

// From 26.05 the folder is named by the job's SLUID. The id is then in slurmstepd's title,
// "slurmstepd: [123.batch]", or in a process's environment.
std::string job_id_from_processes(const NodeLocation& location, const std::vector<int64_t>& daemons,
                                  const std::vector<int64_t>& pids) {
  for (const int64_t pid : daemons) {
    const std::string title = read_cgroup_file(location.proc_root, fmt::format("{}/cmdline", pid));
    const std::string_view id = before(std::string_view(title).substr(title.find('[') + 1), '.');
    if (parse_int(id)) return std::string(id);
  }
  for (const int64_t pid : pids) {
    const std::string environment = os::process_environment(location.proc_root, pid);
    const std::string_view id = os::variable_in(environment, "SLURM_JOB_ID");
    if (parse_int(id)) return std::string(id);
  }
  return "";
}

void add_v2_job(const NodeLocation& location, const std::string& folder, JobsById& jobs) {
  JobProcesses job;
  std::vector<int64_t> daemons;
  collect_pids(folder, job.pids, daemons);
  std::string_view name = base_name(folder);
  const std::string id = consume_prefix(name, "job_")
                             ? std::string(name)
                             : job_id_from_processes(location, daemons, job.pids);
  if (!parse_int(id)) return;

  job.cpus = read_cpu_list(folder, "cpuset.cpus.effective");
  if (job.cpus.empty()) {
    job.cpus = read_cpu_list(folder, "cpuset.cpus");
  }
  job.memory_used = memory_in_use(read_cgroup_file(folder, "memory.stat"), "anon", "file_mapped");
  job.memory_limit = read_memory_limit(folder, "memory.max");
  if (const auto microseconds =
          parse_double(os::table_value(read_cgroup_file(folder, "cpu.stat"), "usage_usec"))) {
    job.cpu_seconds = *microseconds / 1e6;
  }
  jobs[id] = std::move(job);
}

// "slurmstepd.scope", or "NODE_slurmstepd.scope", has a folder for each job.
void find_v2_jobs(const NodeLocation& location, JobsById& jobs) {
  constexpr std::string_view kScope = "slurmstepd.scope";
  const bool has_v1 = os::is_dir(location.cgroup_root + "/freezer");
  const std::string root = has_v1 ? location.cgroup_root + "/unified" : location.cgroup_root;
  const auto is_scope = [&](std::string_view name) { return name.ends_with(kScope); };
  for (const std::string& scope : find_cgroups(root, is_scope)) {
    std::string_view node = base_name(scope);
    consume_suffix(node, kScope);
    consume_suffix(node, "_");
    if (!is_for_node(node, location)) continue;
    for (const std::string& name : os::list_subdirs(scope)) {
      if (name != "system" && name != "slurmd") {
        add_v2_job(location, fmt::format("{}/{}", scope, name), jobs);
      }
    }
  }
}

JobsById read_job_cgroups(const NodeLocation& location) {
  JobsById jobs;
  find_v1_jobs(location, jobs);
  find_v2_jobs(location, jobs);
  return jobs;
}

}  // namespace

bool has_job_cgroups(NodeLocation location) {
  location.node.clear();
  return !read_job_cgroups(location).empty();
}

JobsById find_jobs_in_cgroups(const NodeLocation& location) {
  JobsById jobs = read_job_cgroups(location);
  for (auto& [id, job] : jobs) {
    std::ranges::sort(job.pids);
    job.pids.erase(std::unique(job.pids.begin(), job.pids.end()), job.pids.end());
  }
  // Slurm can leave a job's folders behind.
  std::erase_if(jobs, [](const auto& entry) { return entry.second.pids.empty(); });
  return jobs;
}

}  // namespace cs::slurm
