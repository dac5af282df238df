// Slurm's sections. Their names are released, as the files of a mock folder.

#pragma once

#include <array>
#include <string_view>

#include "cluster_status/scheduler/section.h"

namespace cs::slurm {

using scheduler::kClock;
using scheduler::kIdentity;
using scheduler::Section;
using scheduler::Topic;

inline constexpr std::string_view kSlurmKey = "slurm";

inline constexpr Section kNodes{.name = "scontrol", .topic = Topic::Nodes};
inline constexpr Section kOwnJobs{
    .name = "myjobs", .topic = Topic::OwnJobs, .subject = "Your jobs"};
inline constexpr Section kQueue{.name = "squeue", .topic = Topic::Queue, .subject = "The queue"};
inline constexpr Section kPartitions{.name = "partitions", .subject = "Partition rules"};
/// With the hidden ones, whose jobs compete for the same nodes.
inline constexpr Section kAllPartitions{.name = "all_partitions"};
inline constexpr Section kReservations{.name = "reservations", .subject = "Reservations"};
inline constexpr Section kConfig{.name = "config", .subject = "The site's defaults"};
/// After the limits come `kRecordSeparator` and the user's jobs, if those were read with them.
inline constexpr Section kLimits{.name = "assoc_mgr",
                                 .subject = "Your accounts and limits",
                                 .may_fail_without_accounting = true};
inline constexpr Section kFairShares{.name = "sshare", .needs_accounting = true};
inline constexpr Section kAssociations{
    .name = "associations", .subject = "Your QOS", .needs_accounting = true};
inline constexpr Section kQos{.name = "qos", .needs_accounting = true};
inline constexpr Section kEndedJobs{
    .name = "sacct", .topic = Topic::EndedJobs, .subject = "Ended jobs", .needs_accounting = true};
inline constexpr Section kAllJobs{
    .name = "jobdetail", .topic = Topic::AllJobs, .subject = "Other users' jobs"};
inline constexpr Section kJobLog{.name = "joblog",
                                 .topic = Topic::JobLog,
                                 .subject = "The accounting log",
                                 .needs_accounting = true};
inline constexpr Section kAllNodes{
    .name = "all_nodes", .topic = Topic::HiddenNodes, .subject = "The hidden nodes"};
inline constexpr Section kEnvironment{.name = "environment", .topic = Topic::Environment};
/// Backfill's plans, for a mock whose `squeue` has only the first columns.
inline constexpr Section kMockPlans{.name = "plans", .topic = Topic::MockOnly};
/// The running jobs as the shell script had them.
inline constexpr Section kMockJobs{.name = "jobs", .topic = Topic::MockOnly};

inline constexpr std::array kSections{kClock,
                                      kIdentity,
                                      kNodes,
                                      kOwnJobs,
                                      kQueue,
                                      kPartitions,
                                      kAllPartitions,
                                      kReservations,
                                      kConfig,
                                      kLimits,
                                      kFairShares,
                                      kAssociations,
                                      kQos,
                                      kEndedJobs,
                                      kAllJobs,
                                      kJobLog,
                                      kAllNodes,
                                      kEnvironment,
                                      kMockPlans,
                                      scheduler::kJobGpus,
                                      scheduler::kNodeGpus,
                                      kMockJobs};

// We choose these for squeue and sacct, because a job's name may hold any printable character.
inline constexpr char kFieldSeparator = '\x1f';
inline constexpr char kRecordSeparator = '\x1e';

}  // namespace cs::slurm
