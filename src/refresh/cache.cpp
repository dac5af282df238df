#include "cache.h"

namespace cs::refresh {

bool wait_for_lock(Cache& cache, Cache::Lock lock, os::Clock& clock, os::steady_time deadline) {
  while (true) {
    const Cache::LockAttempt attempt = cache.try_lock(lock);
    if (!attempt.is_held_by_another()) return attempt.taken;
    if (clock.steady() >= deadline || !clock.sleep(kLockPollInterval)) return false;
    cache.touch_locks();
  }
}

bool is_held_by_another(Cache& cache, Cache::Lock lock) {
  const bool is_held = cache.try_lock(lock).is_held_by_another();
  cache.unlock(lock);
  return is_held;
}

}  // namespace cs::refresh
