// Reads the user's jobs from squeue and sacct, and folds most of a huge sweep without reading it.

#pragma once

#include <any>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "cluster_status/model/folded_jobs.h"
#include "cluster_status/model/job.h"
#include "cluster_status/text/time.h"

namespace cs::slurm {

struct OwnJobTexts {
  std::string_view queued;
  std::string_view accounted;
  seconds utc_offset = 0s;
};

struct OwnJobLists {
  std::vector<Job> queued;
  std::vector<Job> accounted;
  FoldedJobs folded;
  /// By the key of a whole job, the places in `folded` of those that wait just as it does.
  std::map<JobKey, std::vector<size_t>> waiting_alike;

  std::span<const size_t> places_of_likes(const Job& job) const;
  /// Gives each folded job the cause of its whole like, which is among `jobs`.
  void copy_causes_from(const std::vector<Job>& jobs);
};

/// With a `memo`, a sweep in which only the clocks have moved is not folded a second time.
OwnJobLists read_own_job_lists(const OwnJobTexts& texts, bool may_fold, std::any* memo = nullptr);

}  // namespace cs::slurm
