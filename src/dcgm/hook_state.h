#pragma once

#include <optional>
#include <string>

#include "cluster_status/scheduler/compute_node.h"
#include "cluster_status/text/time.h"

namespace cs::dcgm {

/// What the prolog leaves for the epilog, or for a later hook if that epilog is missed.
struct HookEntry {
  scheduler::HookJob job;
  /// The id of its group in DCGM. Empty until dcgmi has said which it is.
  std::string group;
  sys_milliseconds began;
  /// Its report is written or cannot be had, and only the cleaning up is left.
  bool reported = false;
};

/// "0,1".
std::string gpu_list_of(const scheduler::HookJob& job);

std::string entry_path(const std::string& state_dir, const scheduler::HookJob& job);
std::optional<HookEntry> load_entry(const std::string& path);
/// It logs a failure, and returns false.
bool store_entry(const std::string& path, const HookEntry& entry);

}  // namespace cs::dcgm
