// A compute node. Memory is in MiB.

#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/model/block_cause.h"
#include "cluster_status/model/job.h"

namespace cs {

/// The cards of one type on one node.
struct GpuGroup {
  std::string type;
  /// The type with its words apart, where the scheduler runs them together.
  std::string spaced_type;
  bool mig = false;
  int64_t total = 0;
  int64_t used = 0;
  /// Above `used` where only the node's sum is known, and not how it divides among types.
  int64_t used_at_most = 0;
  /// An index into `Snapshot::gpu_models`.
  size_t model = 0;
  /// The scheduler's numbers of those in use. They are read only on a node with several types.
  std::vector<int64_t> used_numbers;

  int64_t idle() const { return total - used; }
  const std::string& readable_type() const { return spaced_type.empty() ? type : spaced_type; }
};

/// An idle part of a node that the scheduler gives to no new job.
struct Withheld {
  BlockCause cause = BlockCause::Closed;
  int64_t gpus = 0;
  int64_t cpus = 0;
  int64_t memory = 0;
};

/// A countable resource other than whole GPUs.
struct ExtraResource {
  std::string name;
  int64_t total = 0;
  int64_t used = 0;
  /// It is a share of a card.
  bool shares_gpu = false;
  /// Otherwise it only describes the node, and any number of jobs may ask for it.
  bool is_consumed = true;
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
  std::string name;
  /// Separated by commas.
  std::string features;
  /// Each "NAME=VALUE" that a request can ask for, in lower case and separated by commas.
  std::string attributes;
  /// The user, or the security label, that it is set aside for while their jobs run.
  std::string owner;
  std::string label;

  // The scheduler's own words, for display only.
  std::string state_text;
  std::string reason_text;

  NodeCondition condition = NodeCondition::Working;
  bool in_service = true;
  /// Some job holds a part of it.
  bool busy = false;
  bool reserved = false;
  /// The scheduler says that some waiting job has a plan for it, but not which or when.
  bool planned = false;
  bool completing = false;
  /// A job on other nodes keeps everyone off it.
  bool fenced = false;
  /// Nothing tells how many of its cards are in use, so all count as used.
  bool gpu_use_unknown = false;
  /// Nothing tells whether its idle cards carry shares.
  bool gpu_shares_unknown = false;
  /// Only in a copy: a job was taken off it whose part on it had to be guessed.
  bool has_uneven_jobs = false;

  int64_t cpu_used = 0;
  int64_t cpu_total = 0;
  /// Without the CPUs that the system keeps. It is above the total where jobs may take any number.
  int64_t cpu_usable = 0;
  int64_t threads_per_core = 1;
  int64_t sockets = 1;

  int64_t mem_total = 0;
  int64_t mem_allocated = 0;
  /// What the system keeps.
  int64_t mem_set_aside = 0;
  std::optional<int64_t> mem_free;

  int64_t weight = 1;
  std::vector<GpuGroup> gpu_groups;
  std::vector<ExtraResource> extras;
  std::vector<Withheld> withheld;
  /// The indices of the cards in use, where the scheduler tells those but not who has which.
  std::vector<int64_t> used_cards;

  // Indices into the snapshot's lists.
  std::vector<size_t> partitions;
  std::vector<size_t> reservations;
  // Indices into the lists of its queue.
  std::vector<size_t> plans;
  std::vector<size_t> running;

  std::vector<Card> gpus;
  std::optional<Usage> usage;

  bool has_gpus() const { return !gpu_groups.empty(); }
  bool has_mig_slices() const;
  bool has_whole_cards() const;
  int64_t gpu_total() const;
  int64_t gpu_used() const;
  int64_t gpus_withheld(BlockCause cause) const;
  /// Really in use where the node says so, and otherwise allocated.
  /// Nothing where jobs may take any number.
  std::optional<int64_t> cpu_unallocated() const {
    return cpu_usable > cpu_total ? std::nullopt : std::optional(cpu_total - cpu_used);
  }
  int64_t mem_used() const;
  int64_t mem_allocatable() const { return std::max<int64_t>(0, mem_total - mem_set_aside); }
  int64_t mem_unallocated() const {
    return std::max<int64_t>(0, mem_allocatable() - mem_allocated);
  }
};

using NodeList = std::vector<const Node*>;

}  // namespace cs
