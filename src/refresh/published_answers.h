// A refresh's use of the site's snapshot.

#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "answers.h"
#include "cache.h"
#include "cluster_status/config/settings.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/site_snapshot.h"
#include "schedule.h"

namespace cs::refresh {

/// SNAPSHOT_DIR names a folder, and does not say "off".
bool names_snapshot(const Settings& settings);

/// Nothing where this run must have the scheduler's own answers.
std::optional<scheduler::SnapshotRequest> snapshot_request_for(
    const Cluster& cluster, const Schedule& schedule, const CachedData& data,
    const scheduler::Query& query, const std::function<uint64_t()>& random);

/// Makes the reply as if each published section had travelled, and its clock as of their reading.
void complete_published_answers(Call& call, const CachedData& data);

/// How a section's answer came from the snapshot, if it did. The clock goes with the nodes.
std::optional<scheduler::Publication> publication_of(const Call& call,
                                                     const scheduler::Section& section);

/// Notes whether the snapshot was of use. Call it before the answers are kept.
void learn_of_snapshot(const Call& call, const Schedule& schedule, State& state,
                       const std::function<uint64_t()>& random);

}  // namespace cs::refresh
