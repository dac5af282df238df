// The history: one SQLite file. Failures throw `std::runtime_error`. docs/history.md has the format.
#pragma once

#include <memory>

#include "cluster_status/model/records.h"
#include "cluster_status/model/summary.h"

namespace cs::history {

class Database;

/// Jobs as one command showed them.
struct Sighting {
  /// What was read, and when (milliseconds on this machine's clock); the same one again is skipped.
  std::string source;
  Int read_at = 0;
  /// Its moment on the cluster's clock.
  Int now = 0;
  std::vector<Job> jobs;
  /// A job that is not among these has left the queue.
  bool whole_queue = false;
};

struct GpuReading {
  std::string node;
  Int gpu = 0, time = 0, util = 0;
  std::optional<Int> memory;
  /// Its plain number, or 0.
  Int job = 0;
};

/// What one refresh saw.
struct Observation {
  /// On this machine's clock; a longer silence than `gap` seconds is a gap.
  Int time = 0, gap = 0;
  /// By partition; "" is the whole cluster.
  std::vector<std::pair<std::string, Capacity>> capacities;
  std::vector<GpuReading> gpus;
  std::vector<Sighting> sightings;
};

/// The availability and the measured cards in a snapshot.
Observation observe(const Snapshot& snapshot, Int time, Int interval);

/// A cluster goes by its host, which outlasts its title.
struct ClusterName {
  std::string host, title;
};

class Store {
 public:
  /// Makes the file if need be, and migrates an older one. A newer one, or another program's, is refused untouched.
  /// Waits up to `patience` milliseconds for other writers. ":memory:" makes no file.
  Store(const std::string& path, Int patience);

  /// All or nothing. Returns how many job events are new.
  Int record(const ClusterName& cluster, const Observation& observation);
  /// Rolls old samples up, and forgets what was recorded more than `days` ago (0: never). Cheap when little is due.
  void tidy(Int now, Int days);
  /// Forgets that host, or with "" everything.
  void reset(View host);

  /// By partition, in order of time.
  std::map<std::string, std::vector<AvailabilitySpan>> availability(View host, Int since) const;
  /// Of that host, or with "" of all; in order of first event.
  std::vector<LoggedJob> jobs(View host, const JobFilter& filter) const;
  UseSource utilisation(View host) const;

 private:
  std::shared_ptr<Database> database_;
};

/// Two weeks of made-up history that lead up to the demo's snapshot.
Store demo_store(const ClusterName& cluster, const Snapshot& snapshot, Int now);

}  // namespace cs::history
