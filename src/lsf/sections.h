// LSF's sections. Their names are released, as the files of a mock folder.

#pragma once

#include <array>

#include "cluster_status/scheduler/section.h"

namespace cs::lsf {

using scheduler::Section;
using scheduler::Topic;

inline constexpr Section kHosts{.name = "lsf_hosts", .topic = Topic::Nodes};
inline constexpr Section kGpus{.name = "lsf_gpus", .topic = Topic::Nodes};
inline constexpr Section kOwnJobs{
    .name = "lsf_jobs", .topic = Topic::OwnJobs, .subject = "Your jobs (bjobs -json)"};
inline constexpr Section kQueues{.name = "lsf_queues", .subject = "The queues (bqueues -l)"};
inline constexpr Section kGroups{.name = "lsf_groups", .subject = "The groups of hosts (bmgroup)"};
inline constexpr Section kOwnQueues{.name = "lsf_my_queues", .subject = "Your queues (bqueues -u)"};
inline constexpr Section kVersion{.name = "lsf_version"};
inline constexpr Section kQueue{
    .name = "lsf_queue", .topic = Topic::Queue, .subject = "The queue (bjobs -u all)"};
inline constexpr Section kAllJobs{.name = "lsf_all_jobs",
                                  .topic = Topic::AllJobs,
                                  .subject = "Other users' jobs (bjobs -u all -json)"};
inline constexpr Section kGpuLoad{.name = "lsf_gpuload",
                                  .topic = Topic::NodeGpus,
                                  .subject = "The use of the cards (lsload -gpuload)"};

inline constexpr std::array kSections{
    scheduler::kClock, scheduler::kIdentity, kHosts,   kGpus,  kOwnJobs, kQueues,
    kGroups,           kOwnQueues,           kVersion, kQueue, kAllJobs, kGpuLoad};

}  // namespace cs::lsf
