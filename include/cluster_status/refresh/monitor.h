#pragma once

#include <memory>
#include <vector>

#include "cluster_status/config/settings.h"
#include "cluster_status/model/report.h"
#include "cluster_status/refresh/clusters.h"

namespace cs::refresh {

/// Keeps the chosen clusters' reports current, each on a thread of its own, and follows changes to
/// the config. Its callers never wait for a cluster.
class Monitor {
 public:
  explicit Monitor(ClusterChoice choice);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  /// It requests the program's stop, so that no refresh is waited for.
  ~Monitor();

  Overview overview();
  /// The first cluster's.
  const Settings& settings() const { return clusters_->first().settings; }
  /// Asks for everything now.
  void force_refresh();

 private:
  class Poller;

  void start_pollers(bool force);

  ClusterChoice choice_;

  std::shared_ptr<const ChosenClusters> clusters_;
  std::vector<std::unique_ptr<Poller>> pollers_;
  /// Those of an earlier config, which may still be in a refresh.
  std::vector<std::unique_ptr<Poller>> retired_;
};

}  // namespace cs::refresh
