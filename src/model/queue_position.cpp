#include "queue_position.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs {
namespace {

/// The jobs that backfill would look at before ours. One in two partitions counts twice.
struct JobsAhead {
  int64_t competing = 0;
  int64_t in_partition = 0;
  int64_t own = 0;
  int64_t own_in_partition = 0;
  int64_t own_in_account = 0;
};

std::optional<BackfillCap> cap_reached(const BackfillRules& rules, const JobsAhead& ahead) {
  using Kind = BackfillCap::Kind;
  struct Check {
    Kind kind;
    std::optional<int64_t> most;
    int64_t count;
  };
  if (!rules.enabled) return BackfillCap{.kind = Kind::NoBackfill};
  for (const Check& check :
       {Check{Kind::User, rules.most_per_user, ahead.own},
        Check{Kind::User, rules.most_per_user_in_partition, ahead.own_in_partition},
        Check{Kind::User, rules.most_per_user_in_account, ahead.own_in_account},
        Check{Kind::Partition, rules.most_per_partition, ahead.in_partition},
        Check{Kind::AllJobs, rules.most_jobs, ahead.competing}}) {
    if (check.most && check.count >= *check.most) {
      return BackfillCap{.kind = check.kind, .jobs = *check.most};
    }
  }
  return std::nullopt;
}

// Backfill skips each user's and each partition's jobs past its cap, and those use up none of its
// pass.
int64_t count_within_caps(const Queue& queue, const BackfillRules& rules,
                          const std::vector<int64_t>& by_origin,
                          const std::vector<int64_t>& by_partition) {
  const auto capped = [](int64_t count, std::optional<int64_t> most) {
    return std::min(count, most.value_or(count));
  };
  std::unordered_map<std::string_view, int64_t> by_user;
  for (size_t i = 0; i < by_origin.size(); ++i) {
    if (by_origin[i] > 0) {
      by_user[queue.origins[i].user] += capped(
          capped(by_origin[i], rules.most_per_user_in_partition), rules.most_per_user_in_account);
    }
  }
  int64_t of_users = 0;
  for (const auto& [user, count] : by_user) {
    of_users += capped(count, rules.most_per_user);
  }
  int64_t of_partitions = 0;
  for (const int64_t count : by_partition) {
    of_partitions += capped(count, rules.most_per_partition);
  }
  return std::min(of_users, of_partitions);
}

}  // namespace

bool Competition::holds_up(const Node& node) const {
  return std::ranges::any_of(node.partitions, [&](size_t index) { return held_up[index]; });
}

QueuePosition::QueuePosition(const Snapshot& snapshot, const Partition& partition,
                             const AccountChoice& choice, JobRank rank, bool in_reservation)
    : snapshot_(&snapshot),
      partition_(&partition),
      account_(choice.account),
      qos_(find_by_name(snapshot.qos, choice.qos)),
      rank_(rank),
      in_reservation_(in_reservation) {}

QueuePosition::Precedence QueuePosition::precedence_of(const JobOrigin& origin,
                                                       const Partition& partition) const {
  if (snapshot_->site.preemption.rule == PreemptionRule::ListedQos && qos_ != nullptr) {
    const Qos* theirs = find_by_name(snapshot_->qos, origin.qos);
    if (theirs != nullptr && contains(theirs->preempts, qos_->name)) return Precedence::Ahead;
    if (contains(qos_->preempts, origin.qos)) return Precedence::Behind;
  }
  if (in_reservation_ == origin.reservation.empty()) {
    return in_reservation_ ? Precedence::Behind : Precedence::Ahead;
  }
  if (partition.tier == partition_->tier) return Precedence::ByPriority;
  return partition.tier > partition_->tier ? Precedence::Ahead : Precedence::Behind;
}

bool QueuePosition::is_ahead(const WaitingJob& job, const Partition& partition) const {
  if (job.number == rank_.number) return false;
  const Precedence precedence = precedence_of(snapshot_->queue.origins[job.origin], partition);
  if (precedence != Precedence::ByPriority) return precedence == Precedence::Ahead;
  return job.priority == rank_.priority ? job.number < rank_.number : job.priority > rank_.priority;
}

// A plan does not say for which of the job's partitions it was made.
bool QueuePosition::is_ahead_on(const WaitingJob& job, const Node& node) const {
  bool partition_is_known = false;
  for (const size_t index : snapshot_->queue.origins[job.origin].partitions) {
    if (!contains(node.partitions, index)) continue;
    if (is_ahead(job, snapshot_->partitions[index])) return true;
    partition_is_known = true;
  }
  return !partition_is_known;
}

std::optional<sys_seconds> QueuePosition::first_plan_on(const Node& node, sys_seconds from) const {
  const Queue& queue = snapshot_->queue;
  std::optional<sys_seconds> first;
  for (const size_t index : node.plans) {
    const Plan& plan = queue.plans[index];
    const bool is_earlier = !first || plan.start < *first;
    if (is_earlier && plan.end > from && is_ahead_on(queue.waiting[plan.job], node)) {
      first = plan.start;
    }
  }
  return first;
}

Competition QueuePosition::competition() const {
  const Queue& queue = snapshot_->queue;
  const size_t own_partition = snapshot_->index_of(*partition_);
  Competition competition{.held_up = std::vector<bool>(snapshot_->partitions.size())};
  JobsAhead ahead;
  std::vector<int64_t> competing_by_origin(queue.origins.size());
  std::vector<int64_t> competing_by_partition(snapshot_->partitions.size());

  for (const WaitingJob& job : queue.waiting) {
    const JobOrigin& origin = queue.origins[job.origin];
    for (const size_t index : origin.partitions) {
      if (!is_ahead(job, snapshot_->partitions[index])) continue;
      if (job.standing == Standing::Competing) {
        ++competing_by_origin[job.origin];
        ++competing_by_partition[index];
      }
      // A job that waits inside a reservation keeps only that reservation's nodes.
      if (job.holds_up_partitions && (in_reservation_ || origin.reservation.empty())) {
        competition.held_up[index] = true;
      }
      const int64_t here = index == own_partition ? 1 : 0;
      ahead.in_partition += here;
      if (origin.user == snapshot_->user) {
        ++ahead.own;
        ahead.own_in_partition += here;
        ahead.own_in_account += origin.account == account_ ? 1 : 0;
      }
    }
  }

  const BackfillRules& rules = snapshot_->site.backfill;
  ahead.competing = count_within_caps(queue, rules, competing_by_origin, competing_by_partition);
  competition.passed_over = cap_reached(rules, ahead);
  return competition;
}

}  // namespace cs
