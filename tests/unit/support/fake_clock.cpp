#include "support/fake_clock.h"

#include <algorithm>
#include <utility>

namespace cs {

bool FakeClock::sleep(milliseconds duration) {
  if (stopping_) return false;
  std::unique_lock lock(mutex_);
  // The address of a local tells this sleeper from the others.
  sleepers_.emplace(steady_ + std::max(0ms, duration), &lock);
  wake_next();
  wait_for_turn(lock, &lock);
  return !stopping_;
}

void FakeClock::wait_for_turn(std::unique_lock<std::mutex>& lock, const void* sleeper) {
  turn_changed_.wait(lock, [&] { return turn_ == sleeper; });
}

void FakeClock::wake_next() {
  steady_ = sleepers_.begin()->first;
  turn_ = sleepers_.begin()->second;
  sleepers_.erase(sleepers_.begin());
  turn_changed_.notify_all();
}

void FakeClock::start_process(std::function<void()> work) {
  const std::lock_guard guard(mutex_);
  processes_.remove_if([](Process& process) {
    if (process.has_ended) {
      process.thread.join();
    }
    return process.has_ended;
  });

  Process& process = processes_.emplace_back();
  sleepers_.emplace(steady_, &process);
  process.thread = std::thread([this, &process, work = std::move(work)] {
    std::unique_lock lock(mutex_);
    wait_for_turn(lock, &process);
    lock.unlock();
    work();
    lock.lock();
    process.has_ended = true;
    wake_next();
  });
}

void FakeClock::stop_processes() {
  stopping_ = true;
  std::unique_lock lock(mutex_);
  while (!sleepers_.empty()) {
    sleepers_.emplace(sleepers_.rbegin()->first, &lock);
    wake_next();
    wait_for_turn(lock, &lock);
  }
  for (Process& process : processes_) {
    process.thread.join();
  }
  processes_.clear();
}

}  // namespace cs
