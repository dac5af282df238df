// What a refresh hands to the history.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/text/time.h"

namespace cs::history {

/// Jobs as one command showed them.
struct Sighting {
  /// The section that was read. The same reading of it again is skipped, unless this is empty.
  std::string source;
  /// On this machine's clock.
  sys_milliseconds read_at;
  /// The same moment on the cluster's clock.
  sys_seconds now;
  std::vector<Job> jobs;
  /// A job that is not among these has left the queue.
  bool whole_queue = false;
};

struct GpuSample {
  std::string node;
  int64_t gpu = 0;
  sys_seconds time;
  /// In percent.
  int64_t util = 0;
  /// In MiB.
  std::optional<int64_t> memory;
  /// The plain number of the job that holds the card, or 0.
  int64_t job = 0;
};

struct PartitionCounts {
  /// Empty for the whole cluster.
  std::string name;
  GpuCounts counts;
};

/// The cards of one kind, as the summary's rows tell them apart.
struct TypeCounts {
  std::string name;
  std::vector<std::string> site_names;
  bool mig = false;
  /// Empty for the whole cluster.
  std::string partition;
  GpuCounts counts;
};

struct Observation {
  /// On this machine's clock.
  sys_seconds time;
  /// A longer silence before it is a gap in the record.
  seconds longest_gap = 0s;
  std::vector<PartitionCounts> partitions;
  std::vector<TypeCounts> gpu_types;
  std::vector<GpuSample> gpus;
  std::vector<Sighting> sightings;
};

/// The availability and the measured cards in a snapshot, with the whole cluster first. `interval`
/// is the time between refreshes.
Observation observe(const Snapshot& snapshot, sys_seconds time, seconds interval);

}  // namespace cs::history
