// Reading qsub's flags.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/scheduler/plain_flags.h"
#include "cluster_status/scheduler/submission.h"
#include "cluster_status/text/time.h"

namespace cs::pbs {

extern const scheduler::FlagSyntax kQsubSyntax;

/// What the -l flags come to. Memory is in MiB.
struct ResourceList {
  int64_t chunks = 1;
  // For each chunk.
  std::optional<int64_t> gpus;
  std::optional<int64_t> cpus;
  std::optional<int64_t> memory;
  std::string gpu_type;
  /// Its other resources, each as "NAME=VALUE".
  std::vector<std::string> in_chunk;

  /// Of `place`: free, pack, scatter or vscatter, if it is given; and its other words.
  std::string arrangement;
  std::vector<std::string> placing;
  std::optional<seconds> walltime;

  /// The amounts are given for the whole job, without `select`. PBS refuses a mix of the two.
  bool is_job_wide = false;
  bool type_is_job_wide = false;
  /// The other resources of the whole job, each as "NAME=VALUE": all, and those of the command
  /// line.
  std::vector<std::string> job_wide;
  std::vector<std::string> job_wide_on_line;
};

/// Throws `UsageError`.
ResourceList resource_list_of(const scheduler::Submission& submission);

}  // namespace cs::pbs
