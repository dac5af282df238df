// Sentences about a cluster.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cluster_status/model/availability.h"
#include "cluster_status/model/failure.h"
#include "cluster_status/model/report.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/model/terms.h"
#include "cluster_status/model/vpn.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/translator.h"

namespace cs::views {

/// "4 available, 6 more idle: 4 reserved, 2 without CPUs". Empty when nothing is blocked.
std::string blocked_text(const Translator& tr, const Availability& idle);
/// The causes alone.
std::string idle_but_blocked_text(const Translator& tr, const Availability& idle);

std::string node_count_text(const Translator& tr, int64_t count);
std::string gpu_count_text(const Translator& tr, int64_t count);

/// Such as "for up to 11h". Empty where the partition's own time limit comes first.
std::string available_for_text(const Translator& tr, const PartitionSummary& summary);

/// Its jobs. Those that a limit, a person or another job holds do not count as waiting.
std::string queue_text(const Translator& tr, const Partition& partition, const Snapshot& snapshot);

/// "account physics", or "each user of QOS normal".
std::string holder_text(const LimitHolder& holder);
std::string gpu_limit_text(const Translator& tr, const GpuLimit& limit);

std::string maintenance_text(const Translator& tr, const Reservation& reservation,
                             const Snapshot& snapshot);

/// "connected", "not connected" or "unknown".
std::string vpn_text(const Translator& tr, const VpnState& vpn);

/// Two or three words for the report's failure.
std::string failure_headline(const Translator& tr, const Report& report);
/// The report's failure, with its message and its remedy in the user's language.
Failure translated_failure(const Translator& tr, const Report& report);

/// What the user should know about the counts, and about their choice of partitions.
std::vector<std::string> summary_warnings(const Summary& summary, const SchedulerTerms& terms);

/// A moment on the cluster's clock, in this machine's zone: "14:05" for today, and else with its
/// date.
std::string moment_text(sys_seconds time, const Snapshot& snapshot);

}  // namespace cs::views
