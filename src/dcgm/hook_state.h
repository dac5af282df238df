#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster_status/scheduler/compute_node.h"
#include "cluster_status/text/time.h"

namespace cs::dcgm {

/// What the prolog leaves for the epilog, or for a later hook if that epilog is missed.
struct HookEntry {
  scheduler::HookJob job;
  /// As DCGM names them.
  std::vector<std::string> cards;
  /// How long DCGM is to keep their samples.
  seconds retention = 0s;
  sys_milliseconds began;
  /// Its report is written or cannot be had, and only the cleaning up is left.
  bool reported = false;
};

std::string entry_path(const std::string& state_dir, const scheduler::HookJob& job);
std::optional<HookEntry> load_entry(const std::string& path);
/// It logs a failure, and returns false.
bool store_entry(const std::string& path, const HookEntry& entry);
void remove_entry(const std::string& path);

// That a job has shared a card is noted beside its entry, which only its own hooks write.
void note_sharing(const std::string& entry_path);
bool has_shared(const std::string& entry_path);

}  // namespace cs::dcgm
