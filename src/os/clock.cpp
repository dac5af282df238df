#include "cluster_status/os/clock.h"

#include <poll.h>
#include <time.h>

#include <algorithm>
#include <atomic>
#include <csignal>

#include "cluster_status/os/bell.h"

namespace cs::os {
namespace {

std::atomic<bool> stopping = false;
// A signal wakes only the thread that gets it, and this wakes the others.
std::atomic<const Bell*> stop_bell = nullptr;

}  // namespace

sys_milliseconds now_precise() {
  return std::chrono::time_point_cast<milliseconds>(std::chrono::system_clock::now());
}

sys_seconds now() { return whole_seconds(now_precise()); }

steady_time steady_now() {
#ifdef __APPLE__
  // There the monotonic clock, and with it the C++ library's steady one, runs on during sleep.
  constexpr clockid_t kAwakeClock = CLOCK_UPTIME_RAW;
#else
  constexpr clockid_t kAwakeClock = CLOCK_MONOTONIC;
#endif
  timespec time{};
  clock_gettime(kAwakeClock, &time);
  return steady_time(seconds(time.tv_sec) + milliseconds(time.tv_nsec / 1'000'000));
}

bool sleep_for(milliseconds duration) {
  constexpr milliseconds kLongestNap = 1h;
  const steady_time end = steady_now() + duration;
  pollfd stop{.fd = stop_descriptor(), .events = POLLIN};
  for (milliseconds left = duration; left > 0ms && !stopping; left = end - steady_now()) {
    poll(&stop, 1, static_cast<int>(std::min(left, kLongestNap).count()));
  }
  return !stopping;
}

void catch_signals() {
  struct sigaction action {};
  action.sa_handler = [](int) { request_stop(); };
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) {
    sigaction(signal, &action, nullptr);
  }
}

void request_stop() {
  stopping = true;
  if (const Bell* bell = stop_bell) {
    bell->ring();
  }
}

// The bell is never destroyed, since a signal may come while the program ends.
int stop_descriptor() {
  static const Bell* const kBell = stop_bell = new Bell();
  return kBell->descriptor();
}

bool stop_requested() { return stopping; }

}  // namespace cs::os
