#pragma once

#include <vector>

#include "cluster_status/refresh/clusters.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/scheduler/cluster_fit.h"
#include "cluster_status/scheduler/read_request.h"
#include "cluster_status/scheduler/submission.h"
#include "cluster_status/text/time.h"

namespace cs::refresh {

/// Asks the chosen clusters where a job fits. Each scheduler reads the request in its own
/// way. The calls throw `UsageError` where none of the clusters' would accept it.
class FitSearch {
 public:
  /// It asks them once.
  FitSearch(const ChosenClusters& clusters, scheduler::TypedRequest& request, bool force);

  /// One for each cluster whose scheduler can read the request.
  const std::vector<scheduler::ClusterFit>& answers() const { return answers_; }

  /// It fits nowhere now, and somewhere it may come to.
  bool is_worth_waiting() const;
  /// Asks again at each refresh, while that is so and until the deadline. False when a stop was
  /// requested.
  bool wait_until(sys_milliseconds deadline);

  /// Shows the soonest option to its scheduler, and withdraws it if that refuses. The call is dear
  /// for the controller, so it is made once.
  void verify();
  /// Adds what the history says of the waits, where it starts now nowhere.
  void add_usual_waits();

 private:
  void refuse_plain_mistakes();
  void ask(bool force);
  void ask_with_grace(bool force, seconds grace);
  scheduler::ClusterFit answer_of(size_t index, Reading reading);

  const ChosenClusters& clusters_;
  scheduler::TypedRequest& request_;
  std::vector<scheduler::ClusterFit> answers_;
  /// For each answer, its cluster.
  std::vector<const Cluster*> answered_;
  sys_milliseconds next_at_;
};

}  // namespace cs::refresh
