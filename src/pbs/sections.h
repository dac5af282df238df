// PBS's sections. Their names are released, as the files of a mock folder.

#pragma once

#include <array>

#include "cluster_status/scheduler/section.h"

namespace cs::pbs {

using scheduler::Section;
using scheduler::Topic;

inline constexpr Section kNodes{.name = "pbs_nodes", .topic = Topic::Nodes};
/// No node can be placed without them, and they hold the counts of a site that hides its jobs.
inline constexpr Section kQueues{.name = "pbs_queues", .topic = Topic::Nodes};
inline constexpr Section kOwnJobs{
    .name = "pbs_jobs", .topic = Topic::OwnJobs, .subject = "Your jobs (qstat -f)"};
inline constexpr Section kServer{.name = "pbs_server",
                                 .subject = "The site's defaults (qstat -Bf)"};
inline constexpr Section kReservations{.name = "pbs_reservations",
                                       .subject = "Reservations (pbs_rstat -f)"};
inline constexpr Section kEndedJobs{.name = "pbs_ended",
                                    .topic = Topic::EndedJobs,
                                    .subject = "Ended jobs (qstat -x -f)",
                                    .needs_accounting = true};
inline constexpr Section kQueue{
    .name = "pbs_queue", .topic = Topic::Queue, .subject = "The queue (qstat -w -t)"};
inline constexpr Section kAllJobs{
    .name = "pbs_all_jobs", .topic = Topic::AllJobs, .subject = "Other users' jobs (qstat -f)"};
inline constexpr Section kJobLog{.name = "pbs_job_log",
                                 .topic = Topic::JobLog,
                                 .subject = "The job history (qstat -x -f)",
                                 .needs_accounting = true};

inline constexpr std::array kSections{
    scheduler::kClock, scheduler::kIdentity, kNodes, kQueues,  kOwnJobs, kServer,
    kReservations,     kEndedJobs,           kQueue, kAllJobs, kJobLog,  scheduler::kNodeGpus};

}  // namespace cs::pbs
