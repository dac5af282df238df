// Reading the chosen clusters, with all that follows from a refresh.

#pragma once

#include <functional>
#include <vector>

#include "cluster_status/model/report.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/text/time.h"

namespace cs::refresh {

// The hidden flags with which `read_all` starts this program again for one cluster.
inline constexpr const char* kWorkerFlag = "--worker";
inline constexpr const char* kWorkerWaitsFlag = "--worker-waits";

/// The cluster at that index. Whatever this call itself reads goes on to the notifications and the
/// history.
Reading read_one(const ChosenClusters& clusters, size_t index, const ReadOptions& options);

/// Makes the slow calls that are due for the first cluster, one after the other. Each lands in the
/// cache as soon as it is done. The options have `in_background`.
void read_in_background(const ChosenClusters& clusters, const ReadOptions& options);

/// The loop of that. `read` makes one reading, and says whether it asked the cluster.
void repeat_background_reads(ReadOptions options,
                             const std::function<bool(const ReadOptions&)>& read);

/// Reads them side by side. Once one has good data, the others get `grace` more, and are then left
/// to finish on their own.
std::vector<Reading> read_all(const ChosenClusters& clusters, const ReadOptions& options,
                              seconds grace = 2s);

/// With the language, and the dashboard's address while `serve` runs.
Overview make_overview(const ChosenClusters& clusters, std::vector<Report> reports);

/// `read_all`, and then `make_overview`.
Overview read_overview(const ChosenClusters& clusters, const ReadOptions& options);

/// From the cache. A refresh that is due is started, and not waited for.
Overview read_overview_at_once(const ChosenClusters& clusters, const ReadOptions& options);

/// From the cache too, once the refreshes that are due have ended or the patience has.
std::vector<Report> read_reports_within(const ChosenClusters& clusters, const ReadOptions& options,
                                        milliseconds patience);

}  // namespace cs::refresh
