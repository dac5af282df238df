#include "cluster_status/scheduler/registry.h"

#include "cluster_status/slurm/slurm.h"

namespace cs::scheduler {

const Scheduler& default_scheduler() { return slurm::slurm_scheduler(); }

}  // namespace cs::scheduler
