// In which hours of the week GPUs were free.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/history/records.h"

namespace cs::server {

/// What has to be available for a moment to count as free.
struct Need {
  int64_t gpus = 1;
  /// Whether those have to be on one node.
  bool one_node = true;

  bool is_met_in(const history::AvailabilitySpan& span) const {
    return (one_node ? span.most_on_a_node : span.available) >= gpus;
  }
};

inline constexpr size_t kHoursInAWeek = 168;

/// For each hour of the week, from Monday 00:00 in this machine's zone. It is empty for an hour
/// that was never watched.
using WeekShares = std::array<std::optional<double>, kHoursInAWeek>;

/// The share of the watched time in which the GPUs were free.
WeekShares free_by_hour(const std::vector<history::AvailabilitySpan>& spans, const Need& need);
/// The same for all of it. There is at least one span.
double free_share(const std::vector<history::AvailabilitySpan>& spans, const Need& need);

/// Only what is exactly so is "0%" or "100%".
std::string share_text(double share);

/// The longest runs of hours that are about as good as the best.
struct BestHours {
  /// Such as "every day 22:00 to 07:00", which comes first, or "Sat 02:00 to 18:00". Empty where no
  /// recorded hour stands out.
  std::vector<std::string> runs;
  /// The least share of any hour in them.
  double share = 0;
};

BestHours best_hours(const WeekShares& shares);

/// A square for each hour, with the scale of its colours.
std::string week_chart(const WeekShares& shares);

}  // namespace cs::server
