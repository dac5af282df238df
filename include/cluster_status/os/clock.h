// Time, and the request to stop that cuts a wait short.

#pragma once

#include <chrono>

#include "cluster_status/text/time.h"

namespace cs::os {

using steady_time = std::chrono::time_point<std::chrono::steady_clock, milliseconds>;

/// Ages use this clock, because the steady one stands still while a laptop sleeps.
sys_milliseconds now_precise();
sys_seconds now();

/// How long this machine has been awake since it started, which is the same for all processes.
steady_time steady_now();

/// Returns false, early, once a stop is requested.
bool sleep_for(milliseconds duration);

/// From here on SIGTERM, SIGINT and SIGHUP only request a stop, so that children, locks and the
/// terminal get cleaned up.
void catch_signals();
void request_stop();
bool stop_requested();
/// It turns readable when a stop is requested. Look at `stop_requested` after the first call.
int stop_descriptor();

/// The functions above, for code whose tests need to control time.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual sys_milliseconds now() const = 0;
  virtual steady_time steady() const = 0;
  virtual bool sleep(milliseconds duration) = 0;
  virtual bool is_stopping() const = 0;
};

class SystemClock final : public Clock {
 public:
  sys_milliseconds now() const override { return now_precise(); }
  steady_time steady() const override { return steady_now(); }
  bool sleep(milliseconds duration) override { return sleep_for(duration); }
  bool is_stopping() const override { return stop_requested(); }
};

}  // namespace cs::os
