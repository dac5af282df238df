#pragma once

#include <cstdint>
#include <span>

#include "cluster_status/model/job_trace.h"
#include "cluster_status/model/wait_estimate.h"
#include "cluster_status/text/time.h"
#include "queue_replay.h"
#include "survival.h"

namespace cs {

/// The forecast for a job with these features, from the records before it. Of their fates, it looks
/// only at what happened before `now`.
WaitForecast forecast_from_neighbours(const JobTrace& trace, std::span<const WaitRecord> records,
                                      uint32_t shape, const WaitFeatures& features,
                                      sys_seconds now);

/// Its wait as far as it was known before that moment.
WaitSample wait_seen_by(const TracedJob& job, sys_seconds time);

}  // namespace cs
