#pragma once

#include <optional>
#include <string>
#include <system_error>

#include <fmt/format.h>

#include "cluster_status/config/settings.h"
#include "cluster_status/model/changes.h"
#include "cluster_status/model/failure.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/text/time.h"
#include "state.h"

namespace cs::refresh {

/// What all the runs that look at one host share, with the locks that let only one of them ask it.
/// What is damaged counts as missing.
class Cache {
 public:
  enum class Lock {
    /// For the main call, and for any change to the cache.
    Main,
    /// For the call of a slow topic. It is taken before the main one.
    Slow
  };

  struct LockAttempt {
    bool taken = false;
    /// Set where the cache cannot be written.
    std::error_code error;

    bool is_held_by_another() const { return !taken && !error; }
  };

  virtual ~Cache() = default;

  virtual State load_state() const = 0;
  virtual JobMemory load_memory() const = 0;
  virtual std::optional<scheduler::Capture::Part> load_part(
      const scheduler::Section& section) const = 0;
  /// Changes whenever the state is stored.
  virtual std::string stamp() const = 0;

  /// Never waits.
  virtual LockAttempt try_lock(Lock lock) = 0;
  /// Shows the other runs that the holder is alive.
  virtual void touch_locks() = 0;
  /// Does nothing unless we hold it.
  virtual void unlock(Lock lock) = 0;

  // The rest is only for the main lock's holder.
  virtual std::error_code store_state(const State& state) = 0;
  virtual std::error_code store_memory(const JobMemory& memory) = 0;
  virtual std::error_code store_part(const scheduler::Section& section,
                                     const scheduler::Capture::Part& part) = 0;
  virtual void remove_part(const scheduler::Section& section) = 0;
  /// Whether a small file can be written.
  virtual std::error_code check_space() = 0;
  /// Removes what killed writers left.
  virtual void sweep() = 0;
};

inline constexpr milliseconds kLockPollInterval = 25ms;

/// Returns whether it was taken.
bool wait_for_lock(Cache& cache, Cache::Lock lock, os::Clock& clock, os::steady_time deadline);
/// For a lock that we do not hold.
bool is_held_by_another(Cache& cache, Cache::Lock lock);

/// A run's copy of the cache.
struct CachedData {
  State state;
  JobMemory memory;
  scheduler::Capture capture;
};

inline Failure cache_failure(const Settings& settings, std::error_code error) {
  return {.kind = Failure::Kind::Cache,
          .message =
              fmt::format("Cannot write the cache in {}: {}", settings.cache_dir, error.message()),
          .remedy = "Free some space or correct the folder's permissions, or set CACHE_DIR."};
}

}  // namespace cs::refresh
