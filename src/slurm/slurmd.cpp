#include "cluster_status/slurm/slurmd.h"

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "cgroups.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/proc.h"
#include "cluster_status/os/system.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "fields.h"
#include "gres_conf.h"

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

// `visible` is CUDA_VISIBLE_DEVICES. Its numbers count from 0 in each job, so only its ids are
// used.
scheduler::GrantedCards granted_cards(std::string_view numbers, std::string_view visible) {
  constexpr size_t kMostGpus = 1024;
  scheduler::GrantedCards cards{.numbers = expand_range(numbers, kMostGpus),
                                .has_slices = contains(visible, "MIG-")};
  for (const std::string& id : split_list(visible)) {
    if (id.starts_with("GPU-") && has_only_word_characters(id, "-")) {
      cards.uuids.push_back(id);
    }
  }
  return cards;
}

// Each step has a slurmstepd with the title "slurmstepd: [123.batch]". The one that only keeps the
// scope alive has another.
bool runs_a_step(const std::string& proc_root) {
  return std::ranges::any_of(os::list_subdirs(proc_root), [&](const std::string& name) {
    return parse_count(name) && os::read_small_file(fmt::format("{}/{}/cmdline", proc_root, name))
                                    .starts_with("slurmstepd: [");
  });
}

class SlurmComputeNode final : public scheduler::ComputeNode {
 public:
  std::map<std::string, scheduler::JobProcesses> find_jobs(
      const scheduler::NodeLocation& location) const override {
    return find_jobs_in_cgroups(location);
  }

  std::string why_jobs_are_missed(const scheduler::NodeLocation& location) const override {
    if (!runs_a_step(location.proc_root) || has_job_cgroups(location)) return "";
    return fmt::format(
        "slurmstepd runs a job, but no job's cgroup is under {}. The agent needs "
        "ProctrackType=proctrack/cgroup, and --cgroup-root where the cgroups are elsewhere",
        location.cgroup_root);
  }

  CardRules card_rules(const scheduler::NodeLocation& location) const override {
    return read_card_rules(location);
  }

  scheduler::JobGrant grant_of(const scheduler::NodeLocation& location,
                               int64_t pid) const override {
    const std::string environment = os::process_environment(location.proc_root, pid);
    const auto variable = [&](std::string_view name) { return os::variable_in(environment, name); };
    return {.job_id = std::string(variable("SLURM_JOB_ID")),
            .cpu_count = parse_count(variable("SLURM_CPUS_ON_NODE")),
            .gpus = granted_cards(
                first_non_empty({variable("SLURM_JOB_GPUS"), variable("SLURM_STEP_GPUS")}),
                variable("CUDA_VISIBLE_DEVICES"))};
  }

  bool is_supervisor(std::string_view process_name) const override {
    return process_name == "slurmstepd";
  }

  scheduler::HookJob hook_job() const override {
    scheduler::HookJob job{
        .id = first_variable({"SLURM_JOB_ID", "SLURM_JOBID"}),
        .node = first_variable({"SLURMD_NODENAME"}),
        .user = first_variable({"SLURM_JOB_USER"}),
        .work_dir = first_variable({"SLURM_JOB_WORK_DIR"}),
        .uid = parse_int(first_variable({"SLURM_JOB_UID", "SLURM_UID"})).value_or(-1),
        .gid = parse_int(first_variable({"SLURM_JOB_GID"})).value_or(-1),
        .gpus = granted_cards(first_variable({"SLURM_JOB_GPUS"}),
                              first_variable({"CUDA_VISIBLE_DEVICES"}))};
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
