#include "state.h"

#include <algorithm>
#include <chrono>

#include "cluster_status/text/strings.h"

namespace cs::refresh {
namespace {

milliseconds doubled(milliseconds pause, int64_t times, milliseconds most) {
  return std::min(most, pause * (int64_t{1} << std::clamp<int64_t>(times, 0, 10)));
}

}  // namespace

void Backoff::add_failure(sys_milliseconds now, seconds interval, uint64_t random) {
  const milliseconds full_pause = doubled(std::max(interval, 5s), failures, kLongestWait);
  const int64_t thousandths = 750 + static_cast<int64_t>(random % 251);
  retry_at = now + full_pause * thousandths / 1000;
  ++failures;
}

// A time further off than any pause means that the clock was set back.
bool Backoff::is_waiting(sys_milliseconds now) const {
  return now < retry_at && retry_at - now <= kLongestWait;
}

bool SignInRecord::may_dial(sys_milliseconds now, bool forced) const {
  if (refusals == 0) return true;
  if (refusals == 1 && now - refused_at >= 10min) return true;
  return forced && std::chrono::abs(now - insisted_at) >= 5min;
}

bool VpnTries::may_try(sys_milliseconds now) const {
  return count == 0 || std::chrono::abs(now - last_at) >= doubled(2min, count - 1, 30min);
}

void State::record_success() {
  failure = {};
  backoff = {};
  sign_in = {};
  failed_credentials.clear();
}

void State::remember_failed_credentials(const std::string& digest) {
  constexpr size_t kMostRemembered = 16;
  add_unique(failed_credentials, digest);
  if (failed_credentials.size() > kMostRemembered) {
    failed_credentials.erase(failed_credentials.begin());
  }
}

void State::allow_another_try() {
  backoff = {};
  sign_in.refusals = 0;
}

}  // namespace cs::refresh
