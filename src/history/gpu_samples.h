// The tables of measured cards: single samples for the last half hour, and their sums by the hour.

#pragma once

#include <cstdint>
#include <vector>

#include "cluster_status/history/observation.h"
#include "cluster_status/history/records.h"
#include "cluster_status/text/time.h"
#include "database.h"

namespace cs::history {

void record_gpu_sample(Database& database, int64_t cluster, const GpuSample& sample);

/// Moves the samples that are old enough into their hours.
void roll_up_samples(Database& database, sys_seconds now);

UseAnswers read_utilisation(Database& database, int64_t cluster,
                            const std::vector<UseWindow>& windows);

}  // namespace cs::history
