#pragma once

#include <map>
#include <string>
#include <vector>

#include "cluster_status/model/folded_jobs.h"
#include "cluster_status/model/gpu_model.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/node.h"
#include "cluster_status/model/queue.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/text/time.h"

namespace cs {

/// Everything known about one cluster at one moment. It is unfiltered, and the same for every
/// scheduler. Moments are on the cluster's clock.
struct Snapshot {
  sys_seconds now;
  /// How far this machine's clock is ahead of the cluster's.
  seconds skew = 0s;
  /// The skew is only the age of a saved capture, and the JSON gives each job's end as that
  /// recorded it. A mock of Slurm moves its ends to the present, as it always has.
  bool keeps_recorded_ends = false;
  /// How far the cluster's zone is east of UTC.
  seconds utc_offset = 0s;

  std::string user;
  std::vector<std::string> groups;

  Site site;
  std::vector<Node> nodes;
  /// The first is the unknown one.
  std::vector<GpuModel> gpu_models{GpuModel()};
  /// In the order of their first node, and then the hidden ones.
  std::vector<Partition> partitions;
  std::vector<Reservation> reservations;
  std::vector<Association> associations;
  std::vector<Qos> qos;

  /// Without this, the partitions' job counts mean nothing.
  bool queue_known = false;
  Queue queue;
  /// The user's: waiting, running and lately ended.
  std::vector<Job> jobs;
  /// The rest of those, where only a front end is to show them. Of each array and state, at least
  /// one task is in `jobs`.
  FoldedJobs folded_jobs;
  /// Of those that were requeued, by id and in order, as far as the accounting tells.
  std::map<std::string, std::vector<Job>> earlier_runs;
  /// Everyone's. They are read only for the commands that need them.
  std::vector<Job> all_jobs;
  /// The plain number of the job that a node agent found on each card.
  std::map<CardId, std::string> card_jobs;

  /// What the scheduler's reader has to tell the user, such as what the site hides.
  std::vector<std::string> warnings;

  sys_seconds to_local_clock(sys_seconds time) const { return time + skew; }
  const GpuModel& model_of(const GpuGroup& group) const { return gpu_models[group.model]; }
  /// The partition is one of `partitions`.
  size_t index_of(const Partition& partition) const {
    return static_cast<size_t>(&partition - partitions.data());
  }
};

}  // namespace cs
