#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "cache.h"
#include "cluster_status/model/changes.h"
#include "cluster_status/os/lock.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/scheduler/section.h"
#include "state.h"

namespace cs::refresh {

/// A folder for each host under CACHE_DIR. Each file is replaced whole, by rename.
class FileCache final : public Cache {
 public:
  explicit FileCache(const Cluster& cluster);

  const std::string& folder() const { return folder_; }

  State load_state() const override;
  JobMemory load_memory() const override;
  std::optional<scheduler::Capture::Part> load_part(
      const scheduler::Section& section) const override;
  std::string stamp() const override;

  LockAttempt try_lock(Lock lock) override;
  void touch_locks() override;
  void unlock(Lock lock) override { dir_lock(lock).release(); }

  std::error_code store_state(const State& state) override;
  std::error_code store_memory(const JobMemory& memory) override;
  std::error_code store_part(const scheduler::Section& section,
                             const scheduler::Capture::Part& part) override;
  void remove_part(const scheduler::Section& section) override;
  std::error_code check_space() override;
  void sweep() override;

 private:
  std::string path_of(std::string_view name) const;
  std::string later_header_path(const scheduler::Section& section) const;
  bool holds_text(const scheduler::Section& section, std::string_view header,
                  std::string_view text) const;

  os::DirLock& dir_lock(Lock lock) { return lock == Lock::Main ? main_lock_ : slow_lock_; }

  std::string folder_;
  os::DirLock main_lock_;
  os::DirLock slow_lock_;
};

}  // namespace cs::refresh
