#pragma once

#include <memory>
#include <vector>

#include "cluster_status/config/settings.h"
#include "cluster_status/model/report.h"
#include "cluster_status/os/bell.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/text/time.h"

namespace cs::refresh {

inline constexpr milliseconds kLookInterval = 3s;

/// Keeps the chosen clusters' reports current, each on a thread of its own, and follows changes to
/// the config. Its callers never wait for a cluster.
class Monitor {
 public:
  explicit Monitor(ClusterChoice choice);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  /// It requests the program's stop, so that no refresh is waited for.
  ~Monitor();

  /// It also looks whether the config has changed, another run has refreshed, or the machine has
  /// slept. Nothing else does, so call it at least every `kLookInterval`.
  Overview overview();
  /// It rings when a report has changed.
  const os::Bell& bell() const { return bell_; }
  /// The first cluster's.
  const Settings& settings() const { return clusters_->first().settings; }
  /// Asks for everything now.
  void force_refresh();

 private:
  class Poller;

  void start_pollers(bool force);

  ClusterChoice choice_;
  os::Bell bell_;
  std::shared_ptr<const ChosenClusters> clusters_;
  std::vector<std::unique_ptr<Poller>> pollers_;
  /// Those of an earlier config, which may still be in a refresh.
  std::vector<std::unique_ptr<Poller>> retired_;
};

}  // namespace cs::refresh
