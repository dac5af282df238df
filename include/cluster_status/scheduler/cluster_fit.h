#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "cluster_status/model/fit.h"
#include "cluster_status/model/report.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/scheduler/submission.h"

namespace cs::scheduler {

/// What one cluster says to a request. The fit is empty where the report has a failure.
struct ClusterFit {
  Report report;
  /// The one whose flags the submission is in. Never null.
  const Scheduler* scheduler = nullptr;
  /// With what the user's environment on that cluster adds to it.
  Submission submission;
  Fit fit;
  /// Set where the scheduler itself was asked about the soonest option.
  std::optional<Trial> trial;

  std::vector<std::string> flags_for(const FitOption& option) const {
    return scheduler->flags_for(option.request, submission, *report.snapshot);
  }
  std::string submit_line_for(const FitOption& option) const {
    return scheduler->submit_line(flags_for(option), submission);
  }
};

inline bool fits_anywhere(const std::vector<ClusterFit>& answers) {
  return std::ranges::any_of(answers,
                             [](const ClusterFit& answer) { return !answer.fit.options.empty(); });
}

inline bool any_is_readable(const std::vector<ClusterFit>& answers) {
  return std::ranges::any_of(answers,
                             [](const ClusterFit& answer) { return !answer.report.failure; });
}

/// The place of the first cluster where it starts now, or else of the one with the shortest wait.
inline std::optional<size_t> soonest_cluster(const std::vector<ClusterFit>& answers) {
  std::optional<size_t> best;
  for (size_t i = 0; i < answers.size(); ++i) {
    const FitOption* option = answers[i].fit.soonest();
    if (option != nullptr && (!best || option->starts_before(*answers[*best].fit.soonest()))) {
      best = i;
    }
  }
  return best;
}

}  // namespace cs::scheduler
