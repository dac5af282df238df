#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/history/store.h"
#include "cluster_status/mining/analysis.h"
#include "cluster_status/mining/event_log.h"
#include "cluster_status/refresh/clusters.h"

namespace cs::mining {

/// Which jobs to mine and how, each as it was typed in a flag or an address. The methods throw
/// `UsageError`, naming the parameter.
struct MiningParameters {
  std::string case_notion = "job";
  std::string since;
  std::string until;
  std::string accounts;
  std::string users;
  std::string partitions;
  bool pseudonyms = false;

  std::string noise = "0.2";
  std::string batch_size = "15";
  std::string batch_window = "15m";

  /// Whether any is given that applies only to jobs, and not to any other log.
  bool select_jobs() const;
  CaseNotion notion() const;
  Method method() const;
  history::JobFilter filter() const;
  /// "user bob; partition gpu". Empty without a filter. With pseudonyms, it
  /// names nobody.
  std::string filter_text() const;

  /// `host` is as for `Store::jobs`.
  std::vector<LoggedJob> load_jobs(const history::Store& store, std::string_view host) const;
  /// Of the cluster that was chosen by name, or else of every cluster in the first one's history.
  std::vector<LoggedJob> load_jobs(const refresh::ChosenClusters& clusters) const;
};

/// The host of the cluster that was chosen by name, or else empty for all.
std::string history_host_of(const refresh::ChosenClusters& clusters);

}  // namespace cs::mining
