#pragma once

#include <condition_variable>

#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "cluster_status/os/clock.h"
#include "cluster_status/text/time.h"
#include "support/snapshots.h"

namespace cs {

/// Time passes only when the test says so, or the code under test sleeps. Other processes are
/// threads, of which only one runs at a time: the one whose sleep ends first.
class FakeClock final : public os::Clock {
 public:
  sys_milliseconds now() const override { return true_time() + error_; }
  os::steady_time steady() const override { return steady_; }
  bool is_stopping() const override { return stopping_; }
  bool sleep(milliseconds duration) override;

  /// What the cluster's clock shows, which is never wrong.
  sys_milliseconds true_time() const { return kNow + steady_.time_since_epoch() + asleep_; }
  /// The laptop sleeps, which moves the date and not the steady time.
  void suspend(milliseconds duration) { asleep_ += duration; }
  milliseconds time_asleep() const { return asleep_; }
  /// From now on the laptop's date is this far ahead.
  void set_error(milliseconds error) { error_ = error; }

  /// It begins when the caller next sleeps.
  void start_process(std::function<void()> work);
  /// Tells the processes to stop, and waits for them.
  void stop_processes();

 private:
  struct Process {
    std::thread thread;
    bool has_ended = false;
  };

  void wait_for_turn(std::unique_lock<std::mutex>& lock, const void* sleeper);
  void wake_next();

  os::steady_time steady_;
  milliseconds asleep_ = 0ms;
  milliseconds error_ = 0ms;
  bool stopping_ = false;

  std::mutex mutex_;
  std::condition_variable turn_changed_;
  std::multimap<os::steady_time, const void*> sleepers_;
  const void* turn_ = nullptr;
  std::list<Process> processes_;
};

}  // namespace cs
