#pragma once

#include <vector>

#include "cluster_status/model/cluster_fit.h"
#include "cluster_status/model/report.h"
#include "cluster_status/model/request.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/text/time.h"

namespace cs::refresh {

/// Asks the chosen clusters where a request fits.
class FitSearch {
 public:
  /// It asks them once.
  FitSearch(const ChosenClusters& clusters, const Request& request, bool force);

  /// One for each cluster.
  const std::vector<ClusterFit>& answers() const { return answers_; }

  /// Asks again at each refresh, until it fits, the deadline has passed, or waiting cannot help.
  /// False when a stop was requested.
  bool wait_until(sys_milliseconds deadline);

  /// Works out when running jobs will have made room. Everyone's jobs are the dearest thing to
  /// read, so that happens only where it would help.
  void add_times_of_room();

 private:
  void ask(bool force);
  void ask_with_grace(bool force, seconds grace);
  ClusterFit answer_of(size_t index, Report report) const;

  const ChosenClusters& clusters_;
  const Request& request_;
  std::vector<ClusterFit> answers_;
  sys_milliseconds next_at_;
};

}  // namespace cs::refresh
