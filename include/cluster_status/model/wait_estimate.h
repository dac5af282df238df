#pragma once

#include "cluster_status/text/time.h"

namespace cs {

struct WaitForecast {
  enum class Kind {
    /// Nine in ten start within `bound`.
    Bound,
    /// The same figure from jobs that are not much like it, for which it holds less often.
    Rough,
    /// Too many of the similar jobs had not started. `bound` is the longest that one had waited.
    StillWaiting,
    TooFewJobs,
    NoneSimilar
  };

  Kind kind = Kind::TooFewJobs;

  seconds bound = 0s;
  /// It is too poor a guess to show. Only a replay's file has it.
  seconds median = 0s;

  bool has_bound() const { return kind == Kind::Bound; }
  bool has_time() const { return kind <= Kind::StillWaiting; }
};

}  // namespace cs
