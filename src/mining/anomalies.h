#pragma once

#include <algorithm>
#include <vector>

#include "cluster_status/mining/analysis.h"
#include "cluster_status/mining/event_log.h"

namespace cs::mining {

/// At most this many of each kind are told.
inline constexpr size_t kMostOfAKind = 20;

/// `jobs` is empty for a log that came from a file.
std::vector<Anomaly> find_anomalies(const EventLog& log, const Variants& variants,
                                    const std::vector<LoggedJob>& jobs);

/// The value that would stand at that place if they were sorted. It reorders them.
template <class Value>
Value value_at_rank(std::vector<Value>& values, size_t rank) {
  std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
  return values[rank];
}

}  // namespace cs::mining
