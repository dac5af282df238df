// A snapshot as the user asked to see it. It points into the snapshot, which must outlive it.
#pragma once

#include "cluster_status/model/availability.h"

namespace cs {

struct Selection {
  /// Empty shows all.
  Strings partitions;
  bool gpu_only = true;
  /// "gpu=A100 80GB;old=V100".
  std::string models;
};

struct TypeCount {
  std::string name;
  bool mig = false;
  Int used = 0, available = 0, total = 0;
};

struct GpuLimit {
  Int cap = 0;
  /// How many more the user may take.
  Int left = 0;
  std::string holder;
};

struct Capacity {
  Int gpu_used = 0, gpu_total = 0, gpu_max_free_node = 0;
  Availability idle;
  std::vector<TypeCount> types;
};

struct NodeSummary {
  const Node* node = nullptr;
  Int available = 0;
};

struct PartitionSummary : Capacity {
  const Partition* partition = nullptr;
  std::string name, model;
  std::vector<NodeSummary> nodes;
  Int idle_nodes = 0, down_nodes = 0, cpu_used = 0, cpu_total = 0, mem_used = 0, mem_total = 0;
  bool has_gpus = false, mig = false, access_known = true;
  /// Set where it is tighter than what is available.
  std::optional<GpuLimit> limit;
};

/// A job, or all the tasks of an array as one row.
struct JobRow {
  /// The task that says most: one that can never start, or that failed.
  const Job* job = nullptr;
  std::string id;
  /// Tasks by state. Empty unless it is an array.
  std::map<JobState, Int> counts;
  /// Summed over an array's ended tasks.
  std::optional<double> gpu_hours;
};

struct Summary : Capacity {
  std::vector<PartitionSummary> partitions;
  /// Coming or under way, on shown nodes; soonest first.
  std::vector<const Reservation*> maintenance;
  std::vector<const Job*> running;
  std::vector<JobRow> waiting;
  /// In the last day, latest first.
  std::vector<JobRow> ended;
  Strings warnings;
};

Summary summarize(const Snapshot& snapshot, const Selection& selection);

}  // namespace cs
