// What a page that draws on the history says of that history, and of the cluster behind it.

#pragma once

#include <optional>
#include <vector>

#include "cluster_status/history/store.h"
#include "cluster_status/html/page.h"
#include "cluster_status/model/report.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/text/time.h"
#include "cluster_status/web/route.h"

namespace cs::web {

struct HistoryState {
  sys_seconds now;
  /// Empty where nothing is recorded.
  std::optional<sys_seconds> recorded_until;
  /// The page is about jobs, and none is recorded.
  bool lacks_jobs = false;
  bool cluster_fails = false;
  bool recorder_runs = false;
  /// The setting HISTORY.
  bool front_ends_record = false;
};

/// Why it is empty or out of date, and what to do. Nothing where all is well.
std::optional<html::Notice> explain_history(const HistoryState& state);

/// For a page that does not need the clusters to answer. It waits a few seconds at most.
std::vector<Report> glance_at_clusters(const refresh::ChosenClusters& clusters);

/// Adds the age of one cluster's history, and what is wrong with it. The view has the reports.
void add_history_status(View& view, const refresh::ChosenClusters& clusters, size_t index,
                        const std::optional<history::Store>& store, bool lacks_jobs);

}  // namespace cs::web
