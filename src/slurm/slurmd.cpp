#include "slurmd.h"

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "cgroups.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/os/proc.h"
#include "cluster_status/os/system.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/time.h"
#include "fields.h"

namespace cs::slurm {
namespace {

// The first of the variables that is not empty. Older versions have other names for some.
std::string first_variable(std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    std::string value = os::get_env(name).value_or("");
    if (!value.empty()) return value;
  }
  return "";
}

class SlurmComputeNode final : public scheduler::ComputeNode {
 public:
  std::map<std::string, scheduler::JobProcesses> find_jobs(
      const scheduler::NodeLocation& location) const override {
    return find_jobs_in_cgroups(location);
  }

  scheduler::JobGrant grant_of(const scheduler::NodeLocation& location,
                               int64_t pid) const override {
    const std::string environment = os::process_environment(location.proc_root, pid);
    const auto variable = [&](std::string_view name) { return os::variable_in(environment, name); };
    scheduler::JobGrant grant{.job_id = std::string(variable("SLURM_JOB_ID")),
                              .cpu_count = parse_count(variable("SLURM_CPUS_ON_NODE")),
                              .gpus = expand_range(variable("SLURM_JOB_GPUS"))};
    if (grant.gpus.empty()) {
      grant.gpus = expand_range(variable("SLURM_STEP_GPUS"));
    }
    return grant;
  }

  bool is_supervisor(std::string_view process_name) const override {
    return process_name == "slurmstepd";
  }

  scheduler::HookJob hook_job() const override {
    constexpr size_t kMostGpus = 1024;
    scheduler::HookJob job{
        .id = first_variable({"SLURM_JOB_ID", "SLURM_JOBID"}),
        .node = first_variable({"SLURMD_NODENAME"}),
        .user = first_variable({"SLURM_JOB_USER"}),
        .work_dir = first_variable({"SLURM_JOB_WORK_DIR"}),
        .uid = parse_int(first_variable({"SLURM_JOB_UID", "SLURM_UID"})).value_or(-1),
        .gid = parse_int(first_variable({"SLURM_JOB_GID"})).value_or(-1),
        .gpus = expand_range(first_variable({"SLURM_JOB_GPUS"}), kMostGpus)};
    if (!parse_count(job.id)) {
      throw std::runtime_error(
          "SLURM_JOB_ID is not a job id; this command is for Slurm's Prolog and Epilog");
    }
    return job;
  }

  std::optional<sys_seconds> hook_job_end() const override {
    return read_time(first_variable({"SLURM_JOB_END_TIME"}), 0s);
  }
};

}  // namespace

const scheduler::ComputeNode& slurm_compute_node() {
  static const SlurmComputeNode kNode;
  return kNode;
}

}  // namespace cs::slurm
