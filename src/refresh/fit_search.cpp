#include "cluster_status/refresh/fit_search.h"

#include <algorithm>
#include <utility>

#include "cluster_status/model/failure.h"
#include "cluster_status/model/fit.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/refresh/reading.h"
#include "state.h"

namespace cs::refresh {

FitSearch::FitSearch(const ChosenClusters& clusters, const Request& request, bool force)
    : clusters_(clusters), request_(request) {
  ask(force);
}

ClusterFit FitSearch::answer_of(size_t index, Report report) const {
  ClusterFit answer{.report = std::move(report)};
  if (!answer.report.failure) {
    answer.fit =
        find_fit(*answer.report.snapshot, request_, clusters_.list[index].settings.partitions);
  }
  return answer;
}

void FitSearch::ask_with_grace(bool force, seconds grace) {
  answers_.clear();
  next_at_ = os::now_precise() + kLongestWait;
  for (Reading& reading : read_all(clusters_, {.force = force, .wait = true}, grace)) {
    answers_.push_back(answer_of(answers_.size(), std::move(reading.report)));
    next_at_ = std::min(next_at_, reading.next_at);
  }
}

// A slow cluster is waited for only when none of the others has room.
void FitSearch::ask(bool force) {
  ask_with_grace(force, 2s);
  const bool some_are_unheard = std::ranges::any_of(answers_, [](const ClusterFit& answer) {
    return answer.report.failure.kind == Failure::Kind::Busy;
  });
  if (clusters_.has_several() && some_are_unheard && !fits_anywhere(answers_)) {
    ask_with_grace(/*force=*/false, 1min);
  }
}

bool FitSearch::wait_until(sys_milliseconds deadline) {
  const auto is_hopeless = [](const ClusterFit& answer) {
    return answer.report.failure.needs_the_user();
  };
  while (!fits_anywhere(answers_) && !std::ranges::all_of(answers_, is_hopeless) &&
         os::now_precise() < deadline) {
    if (!os::sleep_for(std::min(next_at_, deadline) - os::now_precise())) return false;
    ask(/*force=*/false);
  }
  return true;
}

void FitSearch::add_times_of_room() {
  for (size_t i = 0; i < answers_.size(); ++i) {
    if (std::ranges::none_of(answers_[i].fit.rejected, &FitRejection::busy)) continue;
    Report report = read_one(clusters_, i, {.wait = true, .with_all_jobs = true}).report;
    if (!report.failure) {
      answers_[i] = answer_of(i, std::move(report));
    }
  }
}

}  // namespace cs::refresh
