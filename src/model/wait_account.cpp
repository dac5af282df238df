#include "cluster_status/model/wait_account.h"

#include <algorithm>
#include <functional>
#include <set>
#include <string_view>
#include <utility>

#include "cluster_search.h"
#include "cluster_status/model/node.h"
#include "cluster_status/model/queue.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "fit_later.h"
#include "job_changes.h"
#include "limit_check.h"
#include "partition_search.h"

namespace cs {
namespace {

// The scheduler's first plan for that waiting job, as an index.
std::optional<size_t> plan_of(const Queue& queue, size_t waiting_job) {
  const auto plan = std::ranges::find(queue.plans, waiting_job, &Plan::job);
  if (plan == queue.plans.end()) return std::nullopt;
  return static_cast<size_t>(plan - queue.plans.begin());
}

void sort_by_end(std::vector<size_t>& jobs, const Queue& queue) {
  std::ranges::stable_sort(jobs, std::greater(),
                           [&](size_t index) { return queue.running[index].end; });
}

void add_jobs_in_the_way(WaitAccount& account, const Snapshot& snapshot, sys_seconds start) {
  const Queue& queue = snapshot.queue;
  // Backfill rounds its plans down.
  const sys_seconds latest_end = start + snapshot.site.backfill.resolution;
  const std::set<std::string_view> names(account.nodes.begin(), account.nodes.end());
  std::set<size_t> running;
  std::set<size_t> planned;
  for (const Node& node : snapshot.nodes) {
    if (!names.contains(node.name)) continue;
    for (const size_t index : node.running) {
      if (queue.running[index].end.value_or(sys_seconds::max()) <= latest_end) {
        running.insert(index);
      }
    }
    for (const size_t index : node.plans) {
      if (queue.plans[index].start < start && queue.plans[index].job != account.in_queue) {
        planned.insert(queue.plans[index].job);
      }
    }
  }
  account.running = {running.begin(), running.end()};
  account.planned_before = {planned.begin(), planned.end()};
  sort_by_end(account.running, queue);
}

// Of its partitions, the one where it would start first.
std::optional<FitRejection> soonest_rejection(ClusterSearch& search, const Request& request) {
  std::optional<FitRejection> soonest;
  for (PartitionSearch* partition : search.partitions_for(request)) {
    FitRejection rejection = explain_wait(*partition, request);
    rejection.refusal = limit_in_the_way(*partition, request).value_or(rejection.refusal);
    if (!soonest || (rejection.queued &&
                     (!soonest->queued || rejection.queued->starts_before(*soonest->queued)))) {
      soonest = std::move(rejection);
    }
  }
  return soonest;
}

class WaitAccountant {
 public:
  WaitAccountant(const Snapshot& snapshot, const Job& job) : snapshot_(snapshot), job_(job) {}

  WaitAccount run(std::optional<Request> request, const std::vector<std::string>& shown) {
    account_.in_queue = find_in_queue(snapshot_, job_);
    if (account_.in_queue) {
      account_.line = line_before(snapshot_, *account_.in_queue);
      follow_plan(*account_.in_queue);
    }
    if (request && may_be_helped(job_)) {
      ClusterSearch search(snapshot_, shown);
      weigh_changes(search, *request);
    }
    if (start_ && account_.running.empty()) {
      add_jobs_in_the_way(account_, snapshot_, *start_);
    }
    return std::move(account_);
  }

 private:
  void follow_plan(size_t waiting_job) {
    const auto plan = plan_of(snapshot_.queue, waiting_job);
    if (!plan) return;
    start_ = snapshot_.queue.plans[*plan].start;
    for (const Node& node : snapshot_.nodes) {
      if (contains(node.plans, *plan)) {
        account_.nodes.push_back(node.name);
      }
    }
  }

  void weigh_changes(ClusterSearch& search, const Request& request) {
    if (!search.options_for(request).empty()) {
      // Where the scheduler plans otherwise, it knows something that we do not.
      account_.has_room = !start_ && waits_its_turn(job_.cause) && snapshot_.queue.plans_known;
      return;
    }
    const std::optional<FitRejection> rejection = soonest_rejection(search, request);
    if (!rejection) return;
    if (rejection->refusal.kind != Refusal::Kind::NoRoom || rejection->never) {
      account_.held_by = rejection;
    }
    if (rejection->refusal.kind == Refusal::Kind::OverLimit) {
      account_.running =
          jobs_that_relieve(rejection->refusal.limit, snapshot_, rejection->refusal.amount);
      sort_by_end(account_.running, snapshot_.queue);
    }
    if (!account_.running.empty()) {
      account_.nodes.clear();
    }
    std::optional<sys_seconds> usual = start_;
    if (const auto& queued = rejection->queued; queued && queued->later) {
      // Where our estimate is earlier than the plan, it may be as wrong for another partition.
      usual = std::min(start_.value_or(sys_seconds::max()), queued->later->time);
      if (!start_ && account_.running.empty()) {
        account_.nodes = queued->nodes;
        start_ = usual;
      }
    }
    account_.was_weighed = true;
    account_.changes = find_job_changes(search, request, usual);
  }

  const Snapshot& snapshot_;
  const Job& job_;
  WaitAccount account_;
  /// When it is to start as it is.
  std::optional<sys_seconds> start_;
};

}  // namespace

bool may_be_helped(const Job& job) {
  // The parts of a heterogeneous job start together.
  return job.state == JobState::Pending && !contains(job.id, '+') &&
         is_one_of(job.cause,
                   {WaitCause::Unknown, WaitCause::Resources, WaitCause::Priority,
                    WaitCause::NextTask, WaitCause::NodesUnavailable, WaitCause::Maintenance,
                    WaitCause::PartitionClosed, WaitCause::UserLimit, WaitCause::GroupLimit,
                    WaitCause::Budget, WaitCause::TooLong, WaitCause::TooLarge});
}

WaitAccount account_for_wait(const Snapshot& snapshot, const Job& job,
                             std::optional<Request> request,
                             const std::vector<std::string>& shown) {
  return WaitAccountant(snapshot, job).run(std::move(request), shown);
}

}  // namespace cs
