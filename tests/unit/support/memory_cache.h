#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <system_error>

#include "cluster_status/model/changes.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/text/collections.h"
#include "refresh/cache.h"
#include "refresh/cache_format.h"
#include "refresh/state.h"

namespace cs {

/// Holds the text that the cache's files would hold, so that every run goes through their format.
struct MemoryDisk {
  std::string state;
  std::string memory;
  std::string folded_jobs;
  std::map<scheduler::Section, scheduler::Capture::Part> parts;
  /// Whoever holds each lock.
  std::map<refresh::Cache::Lock, const void*> holders;
  std::error_code error;
  /// It may throw, to kill the run.
  std::function<void()> before_write = [] {};
};

/// One run's view of the disk.
class MemoryCache final : public refresh::Cache {
 public:
  explicit MemoryCache(MemoryDisk& disk) : disk_(disk) {}

  refresh::State load_state() const override { return refresh::state_from_text(disk_.state); }
  JobMemory load_memory() const override {
    JobMemory memory = refresh::memory_from_text(disk_.memory);
    memory.folded_jobs = refresh::folded_jobs_from_text(disk_.folded_jobs);
    return memory;
  }
  std::string stamp() const override { return disk_.state; }

  std::optional<scheduler::Capture::Part> load_part(
      const scheduler::Section& section) const override {
    const auto* part = find_value(disk_.parts, section);
    if (part == nullptr) return std::nullopt;
    return *part;
  }

  LockAttempt try_lock(Lock lock) override {
    return {.taken = disk_.holders.try_emplace(lock, this).second};
  }
  void touch_locks() override {}

  void unlock(Lock lock) override {
    const auto* holder = find_value(disk_.holders, lock);
    if (holder != nullptr && *holder == this) {
      disk_.holders.erase(lock);
    }
  }

  std::error_code store_state(const refresh::State& state) override {
    disk_.before_write();
    disk_.state = refresh::state_to_text(state);
    return {};
  }

  std::error_code store_memory(const JobMemory& memory) override {
    disk_.before_write();
    disk_.memory = refresh::memory_to_text(memory);
    disk_.folded_jobs = refresh::folded_jobs_to_text(memory.folded_jobs);
    return {};
  }

  std::error_code store_part(const scheduler::Section& section,
                             const scheduler::Capture::Part& part) override {
    disk_.before_write();
    disk_.parts[section] = part;
    return {};
  }

  void remove_part(const scheduler::Section& section) override { disk_.parts.erase(section); }
  std::error_code check_space() override { return disk_.error; }
  void sweep() override {}

 private:
  MemoryDisk& disk_;
};

}  // namespace cs
