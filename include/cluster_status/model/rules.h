// A site's rules: partitions, reservations, accounts and limits. Memory is in MiB, and moments are
// on the cluster's clock.

#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/model/policy.h"
#include "cluster_status/text/time.h"

namespace cs {

/// What a job gets, or may get, when it does not say.
struct JobDefaults {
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

struct Partition {
  std::string name;
  /// The scheduler lists it only when asked for all, or shows none of its nodes. Such a partition
  /// is used only when it is named.
  bool hidden = false;
  bool open = true;
  bool root_only = false;
  bool needs_reservation = false;
  bool whole_nodes = false;
  bool one_user_per_node = false;
  /// A host list. It may name nodes that the scheduler does not show.
  std::string node_list;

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

  // Who may use it. A name that starts with "-" is excluded.
  std::vector<std::string> users;
  std::vector<std::string> groups;
  std::vector<std::string> accounts;

  bool is_active_at(sys_seconds time) const { return start <= time && time < end; }
};

/// Whose limit it is.
struct LimitHolder {
  enum class Kind { UserInAccount, Account, Qos, UserInQos, AccountInQos };

  Kind kind = Kind::Account;
  std::string account;
  std::string qos;
};

struct Limit {
  /// What the cap applies to.
  enum class Scope {
    /// All of the holder's jobs together.
    Group,
    PerUser,
    PerAccount,
    PerJob,
    PerNode,
    MinPerJob,
    /// The amount times the minutes that running jobs have left.
    RunMinutes,
    /// The amount times one job's minutes.
    JobMinutes,
    /// The minutes of all jobs so far, times the amount where it counts a resource.
    Budget
  };

  /// What it counts.
  enum class Measure { Resource, RunningJobs, SubmittedJobs, WallMinutes };

  Scope scope = Scope::Group;
  Measure measure = Measure::Resource;
  /// With `Measure::Resource`, a key of `Resources`.
  std::string resource;
  int64_t cap = 0;
  int64_t used = 0;
  /// For a budget: what the running jobs will use of it before their time limits.
  int64_t promised = 0;
  /// The accounts whose jobs count toward it. Empty for all.
  std::vector<std::string> accounts;
  LimitHolder holder;

  /// Whether it caps the sum over the jobs of the moment.
  bool is_shared() const {
    return scope == Scope::Group || scope == Scope::PerUser || scope == Scope::PerAccount;
  }
  bool is_in_resource_minutes() const {
    return measure == Measure::Resource &&
           (scope == Scope::RunMinutes || scope == Scope::JobMinutes || scope == Scope::Budget);
  }
  int64_t left() const { return std::max<int64_t>(0, cap - used); }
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
  bool whole_cores = true;
  bool one_task_per_core = false;
  bool whole_nodes = false;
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
  JobDefaults defaults;
  PriorityWeights priority;
  BackfillRules backfill;
  PreemptionRules preemption;
};

}  // namespace cs
