// How far a cached capture can be trusted, and what to tell the user about it.

#pragma once

#include <string>
#include <utility>
#include <vector>

#include "cache.h"
#include "cluster_status/config/settings.h"
#include "cluster_status/model/failure.h"
#include "cluster_status/model/report.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/text/time.h"
#include "schedule.h"
#include "state.h"

namespace cs::refresh {

/// Drops the parts that would mislead: measurements and lists of jobs from long before the nodes
/// were read, and everything if the nodes are lost.
void drop_outdated_parts(scheduler::Capture& capture, const Schedule& schedule);

/// As in `Reading`.
std::vector<scheduler::Section> failed_sections(const CachedData& data, const Schedule& schedule,
                                                const Site& site);

/// Sets the report's interval, VPN and failure, and tells what is old or could not be read.
/// `own_failure` is one that only this run has.
void judge_freshness(Report& report, const Cluster& cluster, const CachedData& data,
                     const Schedule& schedule, const Failure& own_failure, sys_milliseconds now);

/// When a caller that loops should come back.
sys_milliseconds time_of_next_look(const Settings& settings, const State& state,
                                   const Schedule& schedule, bool has_own_failure,
                                   sys_milliseconds now);

inline Failure busy_failure(std::string message, std::string remedy) {
  return {.kind = Failure::Kind::Busy, .message = std::move(message), .remedy = std::move(remedy)};
}

}  // namespace cs::refresh
