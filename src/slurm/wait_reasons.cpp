#include "wait_reasons.h"

#include <array>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs::slurm {
namespace {

struct WaitReason {
  std::string_view prefix;
  WaitCause cause;
};

// The first prefix that matches wins.
constexpr auto kWaitReasons = std::to_array<WaitReason>({
    {"Resources", WaitCause::Resources},
    {"Priority", WaitCause::Priority},
    {"DependencyNeverSatisfied", WaitCause::DeadDependency},
    {"Dependency", WaitCause::Dependency},
    {"JobHeldUser", WaitCause::HeldByUser},
    {"JobHeldAdmin", WaitCause::HeldByAdmin},
    {"JobHoldMaxRequeue", WaitCause::LaunchFailed},
    {"launch", WaitCause::LaunchFailed},
    {"user env retrieval", WaitCause::LaunchFailed},
    {"job requeued in held", WaitCause::HeldByUser},
    {"BeginTime", WaitCause::BeginTime},
    {"JobArrayTaskLimit", WaitCause::ArrayThrottle},
    {"ReqNodeNotAvail", WaitCause::NodesUnavailable},
    {"Nodes required", WaitCause::NodesUnavailable},
    {"NodeDown", WaitCause::NodesUnavailable},
    {"ReservationDeleted", WaitCause::Invalid},
    {"Reservation", WaitCause::Reservation},
    {"Licenses", WaitCause::Licences},
    {"PartitionDown", WaitCause::PartitionClosed},
    {"PartitionInactive", WaitCause::PartitionClosed},
    {"PartitionTimeLimit", WaitCause::TooLong},
    {"PartitionNodeLimit", WaitCause::TooLarge},
    {"PartitionConfig", WaitCause::TooLarge},
    {"MaxMemPerLimit", WaitCause::TooLarge},
    {"BadConstraints", WaitCause::Invalid},
    {"Invalid", WaitCause::Invalid},
    {"AccountNotAllowed", WaitCause::Invalid},
    {"QOSNotAllowed", WaitCause::Invalid},
    {"Job's ", WaitCause::Invalid},
    {"Prolog", WaitCause::Starting},
    {"Cleaning", WaitCause::Starting},
});

// There are well over a hundred of these, such as QOSMaxGRESPerUser and AssocGrpCPUMinutesLimit.
WaitCause cause_of_limit(std::string_view reason) {
  if (contains(reason, "MaxWall")) return WaitCause::TooLong;
  if (contains_any(reason, {"PerJob", "PerNode", "QOSMin"})) return WaitCause::TooLarge;
  const bool counts_time = contains_any(reason, {"Minutes", "GrpWall", "UsageThreshold"});
  if (counts_time && !contains(reason, "RunMinutes")) return WaitCause::Budget;
  if (contains_any(reason, {"Grp", "PerAccount"})) return WaitCause::GroupLimit;
  return WaitCause::UserLimit;
}

}  // namespace

WaitCause wait_cause_of(JobState state, std::string_view reason) {
  if (state == JobState::Suspended) return WaitCause::Suspended;
  if (state == JobState::Configuring) return WaitCause::Starting;
  if (state != JobState::Pending) return WaitCause::Unknown;

  if (contains(reason, "maintenance")) return WaitCause::Maintenance;
  for (const WaitReason& known : kWaitReasons) {
    if (reason.starts_with(known.prefix)) return known.cause;
  }
  if (starts_with_any(reason, {"QOS", "Assoc", "Max"})) return cause_of_limit(reason);
  return WaitCause::Unknown;
}

}  // namespace cs::slurm
