#pragma once

#include <vector>

#include "cluster_status/refresh/clusters.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/scheduler/cluster_fit.h"
#include "cluster_status/scheduler/submission.h"
#include "cluster_status/text/time.h"

namespace cs::refresh {

/// Asks the chosen clusters where a job fits. Its calls throw `UsageError` where the user's
/// environment on a cluster makes the submission one that the scheduler would refuse.
class FitSearch {
 public:
  /// It asks them once.
  FitSearch(const ChosenClusters& clusters, const scheduler::Submission& submission, bool force);

  /// One for each cluster.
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
  void ask(bool force);
  void ask_with_grace(bool force, seconds grace);
  scheduler::ClusterFit answer_of(size_t index, Reading reading) const;

  const ChosenClusters& clusters_;
  const scheduler::Submission& submission_;
  std::vector<scheduler::ClusterFit> answers_;
  sys_milliseconds next_at_;
};

}  // namespace cs::refresh
