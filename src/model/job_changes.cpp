#include "job_changes.h"

#include <algorithm>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "cluster_status/model/fit.h"
#include "fit_hints.h"
#include "fit_later.h"
#include "fit_option.h"
#include "partition_search.h"

namespace cs {
namespace {

bool has_grave_drawback(const JobChange& change) {
  return is_last_resort(change.option) || change.option.for_cpu_jobs;
}

bool is_better_change(const JobChange& a, const JobChange& b) {
  if (a.option.starts_before(b.option) || b.option.starts_before(a.option))
    return a.option.starts_before(b.option);
  if (has_grave_drawback(a) != has_grave_drawback(b)) return has_grave_drawback(b);
  if (a.time_limit != b.time_limit)
    return a.time_limit.value_or(seconds::max()) > b.time_limit.value_or(seconds::max());
  if (a.partition.empty() != b.partition.empty()) return a.partition.empty();
  return is_better_option(a.option, b.option);
}

class ChangeFinder {
 public:
  ChangeFinder(ClusterSearch& search, const Request& request, std::optional<sys_seconds> usual)
      : search_(search), request_(request), usual_(usual) {}

  std::vector<JobChange> find() {
    for (PartitionSearch* partition : search_.partitions_for(request_)) {
      try_shorter_time(*partition, "");
    }
    Request anywhere = request_;
    anywhere.partitions.clear();
    for (PartitionSearch* partition : search_.partitions_for(anywhere)) {
      if (!contains(request_.partitions, partition->partition().name)) {
        try_other_partition(*partition);
      }
    }
    return best_of_each_kind();
  }

 private:
  void try_shorter_time(PartitionSearch& partition, const std::string& new_name) {
    const std::optional<ShorterTime> shorter = longest_time_that_fits(partition, request_);
    if (!shorter) return;
    Request request = request_;
    request.time = shorter->time;
    if (auto option = option_now(partition, request)) {
      offer({.partition = new_name, .time_limit = shorter->time, .option = std::move(*option)});
    }
  }

  void try_other_partition(PartitionSearch& partition) {
    const std::string& name = partition.partition().name;
    if (auto option = option_now(partition, request_)) {
      offer({.partition = name, .option = std::move(*option)});
      return;
    }
    try_shorter_time(partition, name);
    if (auto option = explain_wait(partition, request_).queued;
        option && is_surely_sooner(*option)) {
      offer({.partition = name, .option = std::move(*option)});
    }
  }

  // Backfill's plan in another partition may be hours off our estimate, so the gain has to be
  // large.
  bool is_surely_sooner(const FitOption& option) const {
    if (!option.later || option.later->is_earliest || option.for_cpu_jobs) return false;
    const seconds wait = option.later->time - search_.snapshot().now;
    return !usual_ || *usual_ - option.later->time >= std::max<seconds>(wait, 2h);
  }

  // A job that asks for any card would take a slice for one.
  void offer(JobChange change) {
    if (change.partition.empty() || !change.option.mig || !request_.gpu_type.empty()) {
      found_.push_back(std::move(change));
    }
  }

  // One that changes both things is kept only where it is better than those that change one.
  std::vector<JobChange> best_of_each_kind() {
    std::ranges::stable_sort(found_, is_better_change);
    std::vector<JobChange> best;
    std::set<std::tuple<bool, bool, bool>> kinds;
    for (JobChange& change : found_) {
      const bool changes_both = change.time_limit && !change.partition.empty();
      const bool is_outdone = std::ranges::any_of(best, [&](const JobChange& better) {
        const bool is_as_long =
            !better.time_limit || (change.time_limit && better.time_limit >= change.time_limit);
        return is_as_long && (changes_both || change.option.later) &&
               (!has_grave_drawback(better) || has_grave_drawback(change));
      });
      if (!is_outdone && best.size() < kMostAlternatives &&
          kinds
              .emplace(change.partition.empty(), change.time_limit.has_value(),
                       change.option.later.has_value())
              .second) {
        best.push_back(std::move(change));
      }
    }
    return best;
  }

  ClusterSearch& search_;
  const Request& request_;
  std::optional<sys_seconds> usual_;
  std::vector<JobChange> found_;
};

}  // namespace

std::vector<JobChange> find_job_changes(ClusterSearch& search, const Request& request,
                                        std::optional<sys_seconds> usual) {
  return ChangeFinder(search, request, usual).find();
}

}  // namespace cs
