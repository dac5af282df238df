#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/snapshot.h"
#include "cluster_status/os/files.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/slurm/slurm.h"
#include "cluster_status/text/time.h"

namespace cs {

inline constexpr sys_seconds kNow = from_unix(1'800'000'000);

/// An idle node with four A100s in partition gpu, except for what `words` say.
inline std::string node_line(std::string_view name, std::string_view words = "") {
  return fmt::format(
      "NodeName={} {} CPUAlloc=0 CPUTot=8 Gres=gpu:a100:4 RealMemory=16000 AllocMem=0 State=IDLE "
      "Partitions=gpu\n",
      name, words);
}

/// As alice sees it at `kNow`.
inline Snapshot snapshot_of(const std::map<scheduler::Section, std::string>& sections) {
  scheduler::Capture capture{.simultaneous = true};
  for (const auto& [section, text] : sections) {
    capture.set(section, text, kNow);
  }
  return slurm::slurm_scheduler().read_snapshot(capture, {.user = "alice"});
}

/// From a folder that holds one file for each section.
inline Snapshot snapshot_in(const std::string& folder, std::string_view user) {
  const scheduler::Scheduler& slurm = slurm::slurm_scheduler();
  scheduler::Capture capture{.simultaneous = true};
  for (const scheduler::Section& section : slurm.sections()) {
    if (auto text = os::read_file(fmt::format("{}/{}", folder, section.name))) {
      capture.set(section, std::move(*text), kNow);
    }
  }
  return slurm.read_snapshot(capture, {.user = user});
}

}  // namespace cs
