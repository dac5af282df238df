#include "state.h"

#include <algorithm>
#include <chrono>

#include "cluster_status/text/strings.h"

namespace cs::refresh {
namespace {

milliseconds doubled(milliseconds pause, int64_t times, milliseconds most) {
  return std::min(most, pause * (int64_t{1} << std::clamp<int64_t>(times, 0, 10)));
}

seconds gap_between_clocks(const Moment& now) {
  return whole_seconds(now.date.time_since_epoch() - now.awake.time_since_epoch());
}

}  // namespace

void Backoff::add_failure(const Moment& now, seconds interval, uint64_t random) {
  const milliseconds full_pause = doubled(std::max(interval, 5s), failures, kLongestWait);
  const int64_t thousandths = 750 + static_cast<int64_t>(random % 251);
  retry_at = now.date + full_pause * thousandths / 1000;
  clock_gap = gap_between_clocks(now);
  ++failures;
}

// A time further off than any pause means that the clock was set back.
bool Backoff::is_waiting(sys_milliseconds now) const {
  return now < retry_at && retry_at - now <= kLongestWait;
}

bool Backoff::is_outdated(const Moment& now) const {
  return failures > 0 && std::chrono::abs(gap_between_clocks(now) - clock_gap) > 5s;
}

bool VpnTries::may_try(sys_milliseconds now) const {
  return count == 0 || std::chrono::abs(now - last_at) >= doubled(2min, count - 1, 30min);
}

void State::record_success() {
  failure = {};
  backoff = {};
  failed_configs.clear();
}

void State::remember_failed_config(const std::string& digest) {
  constexpr size_t kMostRemembered = 16;
  add_unique(failed_configs, digest);
  if (failed_configs.size() > kMostRemembered) {
    failed_configs.erase(failed_configs.begin());
  }
}

}  // namespace cs::refresh
