// The user's jobs in the JSON. docs/json.md lists the fields.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/model/job_rows.h"
#include "cluster_status/model/report.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/translator.h"

namespace cs::views {

/// A moment of the cluster's, on this machine's clock.
ordered_json local_moment_json(std::optional<sys_seconds> time, const Snapshot& snapshot);

/// Null for a job that is no array.
ordered_json counts_json(const std::map<JobState, int64_t>& counts);
ordered_json cards_json(const std::vector<Card>& cards);
/// Null when nothing was measured.
ordered_json usage_json(const Translator& tr, const std::optional<Usage>& usage);

/// In the form for its state: running, waiting or ended.
ordered_json job_row_json(const Translator& tr, const JobRow& row, const Report& report);

inline constexpr size_t kEveryJob = SIZE_MAX;

/// Sets `my_jobs`, `my_running_arrays`, `my_waiting_jobs` and `my_ended_jobs`, each to its first
/// `most` rows, and their totals.
void add_job_lists(ordered_json& json, const Translator& tr, const Report& report,
                   size_t most = kEveryJob);

}  // namespace cs::views
