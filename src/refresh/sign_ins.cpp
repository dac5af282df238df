#include "sign_ins.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/ssh/faults.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs::refresh {
namespace {

// The strictest sites that we know of ban at the third failure, and Duo locks at the tenth in a
// row.
constexpr int64_t kMostFailuresInAnHour = 2;
constexpr int64_t kMostFailuresInARow = 5;
constexpr seconds kForcedRetryPause = 5min;

// A date that was set forward looks like a sleep, so some time must also have passed while awake.
bool is_recent(const Moment& failure, const Moment& now) {
  const milliseconds awake = now.awake - failure.awake;
  return std::chrono::abs(now.date - failure.date) < 1h || (awake >= 0ms && awake < 15min);
}

template <class Item>
void keep_last(std::vector<Item>& items, int64_t most) {
  items.erase(items.begin(), items.end() - std::min(most, count_of(items)));
}

}  // namespace

bool SignInRecord::is_at_ceiling(const Moment& now) const {
  const int64_t recent = std::ranges::count_if(
      failures, [&](const Moment& failure) { return is_recent(failure, now); });
  return recent >= kMostFailuresInAnHour || failures_in_a_row >= kMostFailuresInARow;
}

bool SignInRecord::may_try(const Moment& now, const Grounds& grounds) const {
  if (grounds.forced && (grounds.has_new_credentials ||
                         std::chrono::abs(now.date - insisted_at) >= kForcedRetryPause)) {
    return true;
  }
  if (is_at_ceiling(now)) return false;
  if (refusals == 0 || grounds.has_new_credentials) return true;
  // Waiting out the hour leaves room for one try at once, whenever the user loads a key.
  return refusals == 1 && (stalled || std::chrono::abs(now.date - refused_at) >= 1h);
}

bool SignInRecord::any_is_new(const std::vector<std::string>& credentials) const {
  return std::ranges::any_of(
      credentials, [&](const std::string& one) { return !contains(refused_credentials, one); });
}

Failure SignInRecord::reason_for_pause(std::string_view host) const {
  if (refusals > 0) return refusal;
  return {.kind = Failure::Kind::LoginRequired,
          .message = fmt::format(
              "Signing in to {} is paused after failed tries, so that the site bans nobody", host),
          .remedy = "Run: cluster-status login"};
}

void SignInRecord::count_failure(const Moment& at) {
  failures.push_back(at);
  keep_last(failures, kMostFailuresInARow);
  ++failures_in_a_row;
}

void SignInRecord::withdraw_failure(const Moment& at) {
  const auto found = std::ranges::find(failures, at);
  if (found == failures.end()) return;
  failures.erase(found);
  failures_in_a_row = std::max<int64_t>(0, failures_in_a_row - 1);
}

void SignInRecord::note(const ssh::Exchange& exchange, const Moment& now) {
  if (exchange.reply.begun) {
    note_success();
  }
  if (exchange.fault.sign_in == ssh::Fault::SignIn::Unharmed) return;

  count_failure(now);
  ++refusals;
  refusal = exchange.fault.failure;
  refused_at = now.date;
  stalled = exchange.fault.sign_in == ssh::Fault::SignIn::Stalled;
}

// Two front ends with different agents must not take turns at looking new.
void SignInRecord::remember_refused(const std::vector<std::string>& credentials) {
  constexpr int64_t kMostRemembered = 500;
  for (const std::string& one : credentials) {
    add_unique(refused_credentials, one);
  }
  keep_last(refused_credentials, kMostRemembered);
}

void SignInRecord::note_success() { *this = {.failures = std::move(failures)}; }

}  // namespace cs::refresh
