// What a scheduler shows of its jobs on a compute node, without asking its controller.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/card_identity.h"
#include "cluster_status/text/time.h"

namespace cs::scheduler {

struct NodeLocation {
  std::string proc_root = "/proc";
  std::string sys_root = "/sys";
  std::string cgroup_root = "/sys/fs/cgroup";
  /// The folder of the scheduler's config files. Empty tries the usual ones.
  std::string config_dir;
  /// Where one host runs several nodes, whose jobs to look for. Empty finds all.
  std::string node;
};

/// What a job's cgroups tell.
struct JobProcesses {
  std::optional<int64_t> uid;
  /// Without the scheduler's own, where those have a cgroup to themselves.
  std::vector<int64_t> pids;
  /// Empty unless the job is confined to some.
  std::vector<int64_t> cpus;
  /// In bytes, resident and mapped.
  std::optional<int64_t> memory_used;
  std::optional<int64_t> memory_limit;
  std::optional<double> cpu_seconds;
};

/// The cards that a job was given on this node.
struct GrantedCards {
  /// The scheduler's.
  std::vector<int64_t> numbers;
  /// Of whole cards, where the scheduler tells them too.
  std::vector<std::string> uuids;
  /// Some are known to be MIG slices.
  bool has_slices = false;

  bool empty() const { return numbers.empty() && uuids.empty() && !has_slices; }
};

/// What a process's environment tells of its job.
struct JobGrant {
  std::string job_id;
  std::optional<int64_t> cpu_count;
  GrantedCards gpus;
};

/// The job that a prolog or an epilog runs for. What the scheduler does not tell is empty, or -1.
struct HookJob {
  std::string id;
  std::string node;
  std::string user;
  std::string work_dir;
  int64_t uid = -1;
  int64_t gid = -1;
  GrantedCards gpus;
};

class ComputeNode {
 public:
  virtual ~ComputeNode() = default;

  /// By job id. Whatever vanishes while it is read is left out.
  virtual std::map<std::string, JobProcesses> find_jobs(const NodeLocation& location) const = 0;
  /// Why `find_jobs` finds none although some job runs. Empty where it does not miss any.
  virtual std::string why_jobs_are_missed(const NodeLocation& location) const = 0;
  /// How it numbers this node's cards, as far as its config tells.
  virtual CardRules card_rules(const NodeLocation& location) const = 0;
  virtual JobGrant grant_of(const NodeLocation& location, int64_t pid) const = 0;
  /// Whether a process of this name is the scheduler's, and no part of the job that it runs in.
  virtual bool is_supervisor(std::string_view process_name) const = 0;

  /// From our own environment. Throws when we do not run as a hook.
  virtual HookJob hook_job() const = 0;
  /// When that job reaches its limit, if the scheduler says.
  virtual std::optional<sys_seconds> hook_job_end() const = 0;
};

}  // namespace cs::scheduler
