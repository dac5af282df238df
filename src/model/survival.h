// Quantiles of waits, of which some are not over yet, by the estimator of Kaplan and Meier.

#pragma once

#include <optional>
#include <vector>

#include "cluster_status/text/time.h"

namespace cs {

struct WaitSample {
  seconds time = 0s;
  /// Otherwise it had waited that long when it was last seen.
  bool has_started = true;
  double weight = 1;
};

/// The time by which all but `share_waiting` of them had started. Nothing if too many still wait.
std::optional<seconds> time_until_share_waits(std::vector<WaitSample> samples,
                                              double share_waiting);

}  // namespace cs
