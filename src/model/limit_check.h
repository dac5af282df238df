// Whether a job stays within the limits of its account and its QOS.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cluster_status/model/refusal.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/time.h"
#include "placement.h"
#include "way.h"

namespace cs {

/// How much of what the limit counts one such job takes.
int64_t amount_needed(const Limit& limit, const Way& way, const Placement& placement);

/// Which use of a limit counts beside the job's own.
enum class OtherUse { Present, None };

bool would_break(const Limit& limit, const Way& way, const Placement& placement,
                 OtherUse other_use);

/// The first limit that the placed job would break, the partition's on memory included.
std::optional<Refusal> broken_limit(const Way& way, const Placement& placement,
                                    OtherUse other_use = OtherUse::Present);

/// A budget that lets the job start but runs out before its time limit, or null.
const Limit* budget_that_runs_out(const Way& way, const Placement& placement);

/// The running jobs that have to reach their time limits for `needed` more, as indices in the order
/// of their ends. None where their ending does not help, or we cannot tell.
std::vector<size_t> jobs_that_relieve(const Limit& limit, const Snapshot& snapshot, int64_t needed);

}  // namespace cs
