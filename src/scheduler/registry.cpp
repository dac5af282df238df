#include "cluster_status/scheduler/registry.h"

#include <array>

#include <fmt/format.h>

#include "cluster_status/lsf/lsf.h"
#include "cluster_status/pbs/pbs.h"
#include "cluster_status/slurm/saved_log.h"
#include "cluster_status/slurm/slurm.h"
#include "cluster_status/slurm/slurmd.h"
#include "cluster_status/text/strings.h"
#include "embedded.h"

namespace cs::scheduler {

std::span<const Scheduler* const> known_schedulers() {
  static const std::array kKnown{&slurm::slurm_scheduler(), &pbs::pbs_scheduler(),
                                 &lsf::lsf_scheduler()};
  return kKnown;
}

const Scheduler& default_scheduler() { return *known_schedulers().front(); }

const Scheduler* scheduler_with_key(std::string_view key) {
  for (const Scheduler* scheduler : known_schedulers()) {
    if (scheduler->key() == key) return scheduler;
  }
  return nullptr;
}

std::string_view detection_code() { return scheduler_registry::embedded::kDetectSh; }

Failure failure_if_unsupported(std::string_view detected) {
  if (!equals_any(detected, {"Torque", "Grid Engine", "OpenLava or volclava"})) return {};
  return {.kind = Failure::Kind::Unsupported,
          .message = fmt::format("This cluster runs {}, which is not supported", detected),
          .remedy =
              "Only Slurm, PBS Pro, OpenPBS and LSF are. If the login node has one of those too, "
              "set SCHEDULER to slurm, pbs or lsf."};
}

const ComputeNode& own_compute_node() { return slurm::slurm_compute_node(); }

bool looks_like_saved_log(std::string_view text) { return slurm::looks_like_sacct(text); }

void read_saved_waits(const SavedLog& log, JobTrace& trace) { slurm::read_sacct_waits(log, trace); }

SavedLogGaps read_saved_jobs(const SavedLog& log, const SavedJobReceiver& receive) {
  return slurm::read_sacct_jobs(log, receive);
}

}  // namespace cs::scheduler
