// How long jobs like a given one have waited. docs/waits.md has the method, and how far it holds.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/model/job_trace.h"
#include "cluster_status/model/wait_estimate.h"
#include "cluster_status/text/time.h"

namespace cs {

struct WaitQuestion {
  WaitShape shape;
  /// When it was submitted, or would be.
  sys_seconds time;
};

/// What forecasts draw on.
struct WaitEvidence {
  JobTrace past;
  /// The queue of this moment, where that is known. It serves for questions past the trace's end.
  std::optional<JobTrace> present;
  /// The site shows only the user's own jobs.
  bool has_only_own_jobs = false;
};

/// One for each question. None depends on anything after its question's time.
std::vector<WaitForecast> forecast_waits(WaitEvidence evidence,
                                         const std::vector<WaitQuestion>& questions);

/// What each of the trace's jobs would have been told at its submission, in the trace's order.
std::vector<WaitForecast> replay_forecasts(const WaitEvidence& evidence);

/// How often the bound would have held, for a sample of the submissions that found the cluster
/// busy. A burst counts once.
struct BoundRecord {
  int64_t held = 0;
  int64_t missed = 0;
  int64_t declined = 0;
};

/// The waits of one type and size in one partition. A burst counts only a few times.
struct UsualWait {
  std::string gpu_type;
  std::string partition;
  int64_t least_gpus = 0;
  int64_t most_gpus = 0;
  int64_t jobs = 0;
  // Each is empty where there are too few jobs, or too many had not started.
  std::optional<seconds> half_within;
  std::optional<seconds> most_within;
};

/// Fewer jobs than this tell nothing.
inline constexpr int64_t kFewestWaitRecords = 10;

struct WaitReview {
  /// The span that `usual` is about.
  sys_seconds from;
  sys_seconds to;
  std::vector<UsualWait> usual;
  /// Over the whole trace.
  BoundRecord bound;
};

WaitReview review_waits(const WaitEvidence& evidence);

}  // namespace cs
