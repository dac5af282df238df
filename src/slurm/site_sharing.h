// What of Slurm's answers every user of a site may see.

#pragma once

#include "cluster_status/scheduler/site_snapshot.h"

namespace cs::slurm {

const scheduler::SiteSharing& slurm_site_sharing();

}  // namespace cs::slurm
