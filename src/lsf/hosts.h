#pragma once

#include <string_view>

#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/time.h"

namespace cs::lsf {

/// Adds the snapshot's nodes, from the output of `bhosts -w -X` and `bhosts -gpu -w`.
void add_hosts(std::string_view hosts, std::string_view gpus, Snapshot& snapshot);

/// Adds what `lsload -gpuload -w` says of the nodes' cards.
void add_gpu_load(std::string_view text, sys_seconds measured_at, Snapshot& snapshot);

// Whether a text has the form of each of the three.
bool lists_hosts(std::string_view text);
bool lists_gpus(std::string_view text);
bool lists_gpu_load(std::string_view text);

}  // namespace cs::lsf
