// DCGM job statistics from Slurm's Prolog and Epilog. Nothing here throws for what dcgmi does, or asks the controller.
#pragma once

#include <functional>

#include "cluster_status/text/strings.h"

namespace cs::telemetry {

struct HookJob {
  std::string id, node, user, work_dir;
  Int uid = -1, gid = -1;
  std::vector<Int> gpus;
};

struct HookSettings {
  std::string dcgmi = "dcgmi";
  /// One small file for each job that has a group.
  std::string state_dir;
  /// Seconds for the whole hook, and for which DCGM keeps samples.
  Int timeout = 10, retention = 0;
  std::function<void(const std::string&)> log;
  /// Gets dcgmi's report, also for a job whose epilog was missed.
  std::function<void(const HookJob&, const std::string&)> deliver;
};

void dcgm_prolog(const HookSettings& settings, const HookJob& job);
void dcgm_epilog(const HookSettings& settings, const HookJob& job);

}  // namespace cs::telemetry
