// Everything known about one cluster at one moment: scheduler-neutral and unfiltered.
// Memory is in MiB; instants are on the cluster's clock.
#pragma once

#include "cluster_status/model/job.h"

namespace cs {

/// The cards of one type on one node.
struct GpuGroup {
  std::string type;
  bool mig = false;
  Int total = 0;
  Int used = 0;
  /// Above `used` where only the node's sum is known, and not how it divides among types.
  Int used_at_most = 0;
};

/// A countable resource other than whole GPUs.
struct Extra {
  std::string name;
  Int total = 0;
  Int used = 0;
  /// It is a share of a card.
  bool shares_gpu = false;
};

/// The most notable thing about a node's state.
enum class NodeCondition {
  Working,
  Idle,
  PoweredOff,
  IdleSilent,
  Down,
  Completing,
  Error,
  Silent,
  Booting,
  Unexpected
};

struct Node {
  std::string name, state, reason, features;
  /// The user, or the label, that it is set aside for while their jobs run.
  std::string owner, label;
  NodeCondition condition = NodeCondition::Working;
  bool in_service = true, busy = false, reserved = false, planned = false, completing = false, fenced = false;
  /// Nothing tells how many of its cards are in use, so all count as used.
  bool use_unknown = false;
  Int cpu_used = 0, cpu_total = 0, cpu_usable = 0, threads_per_core = 1;
  Int mem_total = 0, mem_allocated = 0, mem_set_aside = 0;
  std::optional<Int> mem_free;
  Int weight = 1;
  std::vector<GpuGroup> gpu_groups;
  std::vector<Extra> extras;
  /// Indices into the snapshot's lists.
  std::vector<size_t> partitions, reservations;
  std::vector<Card> gpus;
  std::optional<Usage> usage;

  Int gpu_total() const { return sum(&GpuGroup::total); }
  Int gpu_used() const { return sum(&GpuGroup::used); }
  Int mem_used() const { return std::clamp<Int>(mem_free ? mem_total - *mem_free : mem_allocated, 0, mem_total); }

 private:
  Int sum(Int GpuGroup::*field) const {
    Int total = 0;
    for (const auto& group : gpu_groups) total += group.*field;
    return total;
  }
};

/// What a job gets, or may get, when it does not say.
struct Defaults {
  std::optional<Int> mem_per_cpu, mem_per_node, mem_per_gpu, cpus_per_gpu, max_mem_per_cpu, max_mem_per_node;
};

struct Partition {
  std::string name;
  /// Whether the rules below were read.
  bool described = false;
  bool open = true, is_default = false, root_only = false, needs_reservation = false;
  bool whole_nodes = false, one_user_a_node = false, preempts = false;
  /// Empty lists restrict nothing.
  Strings allow_groups, allow_accounts, deny_accounts, allow_qos, deny_qos;
  std::string qos;
  std::optional<Int> max_time, default_time, max_nodes, max_cpus_per_node;
  Int min_nodes = 0;
  Defaults defaults;
  Int running = 0, pending = 0, mine = 0;
};

struct Reservation {
  std::string name, partition;
  Int start = 0, end = 0;
  bool maintenance = false;
  Strings nodes;
  /// Where only some of a node's cores are reserved: how many.
  std::map<std::string, Int, std::less<>> cores;
  /// A name that starts with "-" is excluded.
  Strings users, groups, accounts;
};

struct Limit {
  enum class Kind { Group, PerUser, PerAccount, PerJob, PerNode, MinPerJob, RunMinutes, JobMinutes, Budget };
  Kind kind = Kind::Group;
  /// A key of `Resources`, or "jobs", "submitted" or "minutes".
  std::string resource;
  Int cap = 0;
  Int used = 0;
  /// How much of `used` was this user's when it was read.
  Int own = 0;
  /// The accounts whose jobs count toward it; empty for all.
  Strings accounts = {};
  /// Whose limit it is, for people: "account physics".
  std::string holder = {};
};

/// The user's membership of an account.
struct Association {
  std::string account, partition;
  bool is_default = false;
  /// The names under which partition rules may list it.
  Strings known_as;
  /// Empty when hidden.
  Strings qos;
  std::string default_qos;
  /// Its own and those of the accounts above it.
  std::vector<Limit> limits;
};

struct Qos {
  std::string name;
  bool beats_partition_qos = false, beats_partition_time = false, needs_reservation = false;
  std::vector<Limit> limits;
};

struct Site {
  /// Whether the settings below were read.
  bool described = false;
  bool counts_memory = true, whole_cores = true, whole_nodes = false;
  bool accounting = true, enforces_accounts = false, enforces_limits = true;
  bool hides_jobs = false, hides_reservations = false, hides_usage = false;
  /// Partition rules for an account cover the accounts under it.
  bool nested_accounts = false;
  Defaults defaults;
};

struct Snapshot {
  /// The cluster's clock now, and how far this machine's is ahead of it.
  Int now = 0, skew = 0;
  /// The cluster's offset from UTC, in seconds.
  Int zone = 0;
  std::string user;
  Strings groups;
  Site site;
  std::vector<Node> nodes;
  /// In the order of their first node.
  std::vector<Partition> partitions;
  std::vector<Reservation> reservations;
  std::vector<Association> associations;
  std::vector<Qos> qos;
  bool queue_known = false, jobs_known = false;
  /// The user's: waiting, running and lately ended.
  std::vector<Job> jobs;
  /// Everyone's. Read only for the commands that need them.
  std::vector<Job> all_jobs;
  /// By node and card, the plain number of the job that a node agent found on it.
  std::map<std::pair<std::string, Int>, std::string> card_jobs;
  Strings warnings;
};

}  // namespace cs
