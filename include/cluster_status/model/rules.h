// A site's rules: partitions, reservations, accounts and limits. Memory is in MiB, and moments are
// on the cluster's clock.

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/model/limit.h"
#include "cluster_status/model/policy.h"
#include "cluster_status/text/time.h"

namespace cs {

/// What a job gets, or may get, when it does not say.
struct JobDefaults {
  int64_t cpus_per_task = 1;
  /// It beats the other defaults for memory, and may be 0.
  std::optional<int64_t> mem_per_task;
  std::optional<int64_t> mem_per_cpu;
  std::optional<int64_t> mem_per_node;
  std::optional<int64_t> mem_per_gpu;
  std::optional<int64_t> cpus_per_gpu;
  std::optional<int64_t> max_mem_per_cpu;
  std::optional<int64_t> max_mem_per_node;
};

/// An empty `allowed` lets in every name that is not `denied`.
struct AccessList {
  std::vector<std::string> allowed;
  std::vector<std::string> denied;

  bool restricts() const { return !allowed.empty() || !denied.empty(); }
};

/// A queue that has no nodes, and hands its jobs on.
struct Route {
  std::string name;
  /// It may hand a job to another partition instead.
  bool has_other_ends = false;
};

struct Partition {
  std::string name;
  /// The scheduler lists it only when asked for all, or shows none of its nodes. Such a partition
  /// is used only when it is named.
  bool hidden = false;
  bool open = true;
  bool root_only = false;
  /// Its list of users or groups leaves out ours.
  bool refuses_user = false;
  bool refuses_gpu_jobs = false;
  bool needs_reservation = false;
  bool whole_nodes = false;
  bool one_user_per_node = false;
  /// A host list. It may name nodes that the scheduler does not show.
  std::string node_list;
  /// The routing queues through which the user's jobs can come to it, the most direct first.
  std::vector<Route> routes;
  /// It takes a job only from one of those.
  bool needs_route = false;

  /// The jobs of a higher tier go first, whatever their priority.
  int64_t tier = 1;
  /// What it adds to its jobs' priority.
  int64_t priority = 1;
  /// What happens to its jobs where a higher tier preempts.
  PreemptionMode preemption = PreemptionMode::Never;

  /// Empty restricts nothing.
  std::vector<std::string> allowed_groups;
  AccessList account_access;
  AccessList qos_access;
  /// The QOS whose limits hold for all of its jobs.
  std::string qos;
  /// These hold beside those of any QOS or account.
  std::vector<Limit> limits;

  std::optional<seconds> max_time;
  std::optional<seconds> default_time;
  int64_t min_nodes = 0;
  std::optional<int64_t> max_nodes;
  // These two cap its own jobs together.
  std::optional<int64_t> max_cpus_per_node;
  std::optional<int64_t> max_cpus_per_socket;
  /// How many of its jobs share each CPU.
  int64_t jobs_per_cpu = 1;
  /// What one of each resource is billed at. The keys are those of `Resources`.
  std::map<std::string, double> billing_weights;
  JobDefaults defaults;

  // Jobs, with array tasks counted one by one.
  int64_t running = 0;
  int64_t pending = 0;
  int64_t mine = 0;
  /// Those of `pending` that wait for nodes, and not for a limit, a person or another job. Empty
  /// where the reasons were not read.
  std::optional<int64_t> competing;

  /// Whether a job that is submitted to one of those names can end up here.
  bool answers_to(const std::vector<std::string>& names) const;
  /// How a job that asks for those names comes here. Null where it does so directly.
  const Route* route_for(const std::vector<std::string>& names) const;
};

/// The one partition of a cluster whose own could not be read.
inline constexpr const char* kAnyPartition = "(any)";

/// What a reservation keeps on a node, and no job of its own has taken.
struct ReservedPart {
  int64_t gpus = 0;
  int64_t cpus = 0;
  int64_t memory = 0;
};

struct Reservation {
  std::string name;
  sys_seconds start;
  sys_seconds end;
  bool maintenance = false;
  std::vector<std::string> nodes;
  /// By node, where only some of its cores are reserved: how many.
  std::map<std::string, int64_t, std::less<>> cores;
  /// How many cards it keeps on each of those nodes.
  int64_t gpus_per_node = 0;
  /// By node, in place of those two, where the scheduler tells each part exactly.
  std::map<std::string, ReservedPart, std::less<>> parts;

  // Who may use it. A name that starts with "-" is excluded.
  std::vector<std::string> users;
  std::vector<std::string> groups;
  std::vector<std::string> accounts;

  bool is_active_at(sys_seconds time) const { return start <= time && time < end; }
};

/// The user's membership of an account.
struct Association {
  std::string account;
  /// Empty unless it holds for one partition only.
  std::string partition;
  bool is_default = false;
  /// Its account, and those above it.
  std::vector<std::string> lineage;
  /// From 0 to 1. It is the least that it can be where the scheduler has rounded it.
  double fair_share = 0;
  /// Empty when hidden.
  std::vector<std::string> qos;
  std::string default_qos;
  /// Its own, and those of the accounts above it.
  std::vector<Limit> limits;
};

struct Qos {
  std::string name;
  bool overrides_partition_qos = false;
  bool overrides_partition_time = false;
  bool needs_reservation = false;
  /// What it adds to its jobs' priority.
  int64_t priority = 0;
  /// Its jobs' minutes count toward a budget times this.
  double usage_factor = 1;
  /// The QOS whose jobs its own may preempt.
  std::vector<std::string> preempts;
  // Where these are empty, the site's hold.
  std::optional<PreemptionMode> preemption;
  std::optional<seconds> exempt_time;
  std::vector<Limit> limits;
};

/// How a job's weighted resources become what it is billed.
enum class BillingRule { Sum, Largest, LargestPlusGpus };

struct Site {
  /// Whether the settings below were read.
  bool described = false;
  /// Whether memory is allocated to jobs, so that it can run out.
  bool counts_memory = true;
  /// Otherwise its nodes' memory is not known.
  bool tells_memory = true;
  bool whole_cores = true;
  bool one_task_per_core = false;
  bool whole_nodes = false;
  /// A job that has a node to itself counts toward limits with all of it.
  bool charges_whole_nodes = true;
  /// A request can name nodes to keep off.
  bool can_exclude_nodes = true;
  /// A job gets into a reservation by naming that in place of a partition.
  bool reservations_are_queues = false;
  /// Whether it keeps a record of jobs that have left the queue.
  bool keeps_accounting = true;
  bool enforces_accounts = false;
  bool enforces_limits = true;
  /// A job must be able to finish within its budgets. Otherwise it starts, and is killed when one
  /// is spent.
  bool starts_only_within_budget = false;
  BillingRule billing = BillingRule::Sum;
  bool hides_jobs = false;
  bool hides_reservations = false;
  bool hides_usage = false;
  /// Partition rules for an account cover the accounts under it.
  bool nested_accounts = false;
  /// An array's indices are below this.
  std::optional<int64_t> array_size;
  /// What the scheduler adds to a job's id, after a dot. Empty where it adds nothing.
  std::string server_name;
  /// The name under which a request gives the type of its GPUs, where sites choose that.
  std::string gpu_type_resource;
  JobDefaults defaults;
  PriorityWeights priority;
  BackfillRules backfill;
  PreemptionRules preemption;
};

}  // namespace cs
