#include "cluster_status/telemetry/cgroups.h"

#include "cluster_status/os/files.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/lists.h"

namespace cs::telemetry {
namespace {

// v1 writes "no limit" as the largest multiple of a page.
constexpr Int kNoLimit = Int{1} << 59;

std::string file_in(const std::string& folder, View name) {
  return os::read_file(fill("{}/{}", folder, name), 16 << 20).value_or("");
}

void collect_pids(const std::string& folder, std::vector<Int>& pids, std::vector<Int>& daemons, int depth = 0) {
  const std::string text = file_in(folder, "cgroup.procs");
  for (View rest = text; !rest.empty();) {
    if (const auto pid = to_count(take_line(rest)); pid > 0) pids.push_back(*pid);
  }
  for (const auto& name : depth < 8 ? os::list_subdirs(folder) : Strings())
    collect_pids(fill("{}/{}", folder, name), name == "slurm" ? daemons : pids, daemons, depth + 1);
}

void read_memory(JobGroup& job, const std::string& folder, View resident, View mapped, View limit_file) {
  const std::string table = file_in(folder, "memory.stat");
  if (const auto bytes = to_int(table_value(table, resident)))
    job.memory_used = *bytes + to_int(table_value(table, mapped)).value_or(0);
  if (const auto limit = to_int(trim(file_in(folder, limit_file))); limit && *limit < kNoLimit)
    job.memory_limit = limit;
}

void read_v1(JobGroup& job, const std::string& folder, View controller) {
  std::vector<Int> daemons;
  if (job.pids.empty()) collect_pids(folder, job.pids, daemons);
  if (controller == "cpuset") job.cpus = expand_range(trim(file_in(folder, "cpuset.cpus")));
  if (controller == "memory") read_memory(job, folder, "total_rss", "total_mapped_file", "memory.limit_in_bytes");
  if (controller == "memory" && !job.memory_used)
    read_memory(job, folder, "rss", "mapped_file", "memory.limit_in_bytes");
  if (const auto nanoseconds =
          contains(controller, "cpuacct") ? to_double(trim(file_in(folder, "cpuacct.usage"))) : std::nullopt)
    job.cpu_seconds = *nanoseconds / 1e9;
}

// CONTROLLER/slurm[_NODE]/uid_N/job_N. The freezer comes first, since it is the one that tracks processes.
void find_v1(const Host& host, std::map<std::string, JobGroup>& jobs) {
  for (const View controller : {"freezer", "cpuset", "memory", "cpuacct", "cpu,cpuacct", "devices"}) {
    const std::string top = fill("{}/{}", host.cgroups, controller);
    for (const auto& slurm : os::list_subdirs(top)) {
      if (slurm != "slurm" && !(host.node.empty() ? slurm.starts_with("slurm_") : slurm == "slurm_" + host.node))
        continue;
      for (const auto& owner : os::list_subdirs(fill("{}/{}", top, slurm))) {
        for (const auto& name :
             owner.starts_with("uid_") ? os::list_subdirs(fill("{}/{}/{}", top, slurm, owner)) : Strings()) {
          if (View id = name; !skip(id, "job_") || !to_int(id)) continue;
          JobGroup& job = jobs[name.substr(4)];
          job.uid = to_int(View(owner).substr(4));
          read_v1(job, fill("{}/{}/{}/{}", top, slurm, owner, name), controller);
        }
      }
    }
  }
}

// From 26.05 the folder has the job's SLUID, and its id is in slurmstepd's title, "slurmstepd: [123.batch]".
std::string job_id_of(const Host& host, const std::vector<Int>& daemons, const std::vector<Int>& pids) {
  for (const Int pid : daemons) {
    const std::string title = file_in(host.proc, fill("{}/cmdline", pid));
    if (const View id = before(View(title).substr(title.find('[') + 1), '.'); to_int(id)) return std::string(id);
  }
  for (const Int pid : pids) {
    if (std::string id = process_variable(host, pid, "SLURM_JOB_ID"); to_int(id)) return id;
  }
  return "";
}

// system.slice/[NODE_]slurmstepd.scope/job_N.
void find_v2(const Host& host, const std::string& slice, std::map<std::string, JobGroup>& jobs) {
  for (const auto& scope : os::list_subdirs(slice)) {
    if (scope != "slurmstepd.scope" &&
        !(host.node.empty() ? scope.ends_with("_slurmstepd.scope") : scope == host.node + "_slurmstepd.scope"))
      continue;
    for (const auto& name : os::list_subdirs(fill("{}/{}", slice, scope))) {
      if (name == "system" || name == "slurmd") continue;
      const std::string folder = fill("{}/{}/{}", slice, scope, name);
      JobGroup job;
      std::vector<Int> daemons;
      collect_pids(folder, job.pids, daemons);
      const std::string id = name.starts_with("job_") ? name.substr(4) : job_id_of(host, daemons, job.pids);
      if (!to_int(id)) continue;
      job.cpus = expand_range(trim(file_in(folder, "cpuset.cpus.effective")));
      if (job.cpus.empty()) job.cpus = expand_range(trim(file_in(folder, "cpuset.cpus")));
      read_memory(job, folder, "anon", "file_mapped", "memory.max");
      if (const auto microseconds = to_double(table_value(file_in(folder, "cpu.stat"), "usage_usec")))
        job.cpu_seconds = *microseconds / 1e6;
      jobs[id] = std::move(job);
    }
  }
}

}  // namespace

View table_value(View table, View key) {
  while (!table.empty()) {
    if (View line = take_line(table); skip(line, key) && !line.empty() && is_space(line[0]))
      return trim(line).substr(0, trim(line).find_first_of(" \t"));
  }
  return {};
}

std::string process_variable(const Host& host, Int pid, View name) {
  const std::string all = file_in(host.proc, fill("{}/environ", pid));
  for (View rest = all; !rest.empty();) {
    if (View entry = take(rest, '\0'); take(entry, '=') == name) return std::string(entry);
  }
  return "";
}

std::map<std::string, JobGroup> find_jobs(const Host& host) {
  std::map<std::string, JobGroup> jobs;
  find_v1(host, jobs);
  for (const View slice : {"/system.slice", "/unified/system.slice"})
    find_v2(host, host.cgroups + std::string(slice), jobs);
  for (auto& [id, job] : jobs) {
    std::sort(job.pids.begin(), job.pids.end());
    job.pids.erase(std::unique(job.pids.begin(), job.pids.end()), job.pids.end());
  }
  // Slurm can leave a job's folders behind.
  std::erase_if(jobs, [](const auto& entry) { return entry.second.pids.empty(); });
  return jobs;
}

}  // namespace cs::telemetry
