#include "cluster_status/model/own_use.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <set>
#include <string>

#include "cluster_status/model/resources.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/strings.h"

namespace cs {
namespace {

using JobTest = std::function<bool(const Job&)>;

int64_t use_by(const std::vector<Job>& jobs, const Limit& limit, const JobTest& is_under_limit) {
  int64_t use = 0;
  // Two jobs on one node count it once.
  std::set<std::string> nodes;
  for (const Job& job : jobs) {
    const bool account_counts = limit.accounts.empty() || contains(limit.accounts, job.account);
    if (has_stopped(job.state) || !account_counts || !is_under_limit(job)) continue;

    if (limit.measure == Limit::Measure::SubmittedJobs) {
      use += job.tasks + job.folded_alike;
    } else if (!holds_resources(job.state)) {
      continue;
    } else if (limit.measure == Limit::Measure::RunningJobs) {
      ++use;
    } else if (limit.resource == resource::kNode) {
      const std::vector<std::string> names = expand_hosts(job.nodes);
      nodes.insert(names.begin(), names.end());
    } else {
      use += job.amount(limit.resource).value_or(0);
    }
  }
  return use + count_of(nodes);
}

}  // namespace

void update_own_use(Snapshot& snapshot, const std::vector<Job>& jobs_then) {
  const auto update = [&](std::vector<Limit>& limits, const JobTest& is_under_limit) {
    for (Limit& limit : limits) {
      if (!limit.is_shared()) continue;
      const int64_t by_others =
          std::max<int64_t>(0, limit.used - use_by(jobs_then, limit, is_under_limit));
      limit.used = by_others + use_by(snapshot.jobs, limit, is_under_limit);
    }
  };

  for (Association& association : snapshot.associations) {
    update(association.limits, [](const Job&) { return true; });
  }
  for (Qos& qos : snapshot.qos) {
    update(qos.limits, [&](const Job& job) {
      const Partition* partition = find_by_name(snapshot.partitions, job.partition);
      return job.qos == qos.name || (partition != nullptr && partition->qos == qos.name);
    });
  }
}

}  // namespace cs
