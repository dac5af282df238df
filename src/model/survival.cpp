#include "survival.h"

#include <algorithm>
#include <utility>

namespace cs {

std::optional<seconds> time_until_share_waits(std::vector<WaitSample> samples,
                                              double share_waiting) {
  // For the rounding of a product such as 9/10 times 8/9.
  constexpr double kSlack = 1e-9;
  std::ranges::sort(samples, {}, [](const WaitSample& sample) {
    return std::pair(sample.time, !sample.has_started);
  });
  double remaining = 0;
  for (const WaitSample& sample : samples) {
    remaining += sample.weight;
  }
  double waiting = 1;
  for (const WaitSample& sample : samples) {
    if (sample.has_started) {
      waiting *= 1 - sample.weight / remaining;
      if (waiting <= share_waiting + kSlack) return sample.time;
    }
    remaining -= sample.weight;
  }
  return std::nullopt;
}

}  // namespace cs
