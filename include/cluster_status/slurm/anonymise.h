#pragma once

#include "cluster_status/slurm/capture.h"

namespace cs::slurm {

/// The capture with each user, account, group, job, reservation and host name replaced, the same name always alike,
/// and without free text and paths. It gives the same counts. `snapshot` is the capture's own.
std::map<Section, std::string> anonymise(const Capture& capture, const Snapshot& snapshot);

}  // namespace cs::slurm
