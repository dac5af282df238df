#include "job_states.h"

#include <array>

#include <fmt/format.h>

#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs::lsf {
namespace {

struct KnownReason {
  std::string_view words;
  WaitCause cause;
};

// In lower case. The first that a job's reasons have decides.
constexpr auto kKnownReasons = std::to_array<KnownReason>({
    {"dependency condition invalid", WaitCause::DeadDependency},
    {"dependency condition", WaitCause::Dependency},
    {"specified start time", WaitCause::BeginTime},
    {"array has reached", WaitCause::ArrayThrottle},
    {"per-user job slot limit", WaitCause::UserLimit},
    {"user has reached", WaitCause::UserLimit},
    {"queue has reached", WaitCause::GroupLimit},
    {"queue is inactivated", WaitCause::PartitionClosed},
    {"requirements for reserving resource", WaitCause::Resources},
    {"not enough", WaitCause::Resources},
    {"job slot limit reached", WaitCause::Resources},
});

JobState ending_for(std::string_view exit_reason) {
  const std::string_view name = before(exit_reason, ':');
  if (name == "TERM_RUNLIMIT") return JobState::TimedOut;
  if (name == "TERM_MEMLIMIT") return JobState::OutOfMemory;
  if (name == "TERM_PREEMPT") return JobState::Preempted;
  if (equals_any(name, {"TERM_OWNER", "TERM_FORCE_OWNER", "TERM_ADMIN", "TERM_FORCE_ADMIN",
                        "TERM_BUCKET_KILL"}))
    return JobState::Cancelled;
  return JobState::Failed;
}

}  // namespace

std::optional<JobState> state_of(std::string_view stat, std::string_view exit_reason) {
  // The host of a job in UNKWN is out of reach, and the job is taken to run on.
  if (stat == "RUN" || stat == "UNKWN") return JobState::Running;
  if (stat == "PEND" || stat == "PSUSP" || stat == "WAIT") return JobState::Pending;
  if (stat == "USUSP" || stat == "SSUSP") return JobState::Suspended;
  if (stat == "PROV") return JobState::Configuring;
  if (stat == "ZOMBI") return JobState::Completing;
  if (stat == "DONE") return JobState::Completed;
  if (stat == "EXIT") return ending_for(exit_reason);
  return std::nullopt;
}

WaitCause wait_cause_of(std::string_view stat, std::string_view pend_reason) {
  if (stat == "PSUSP") return WaitCause::HeldByUser;
  if (state_of(stat) == JobState::Suspended) return WaitCause::Suspended;
  if (stat != "PEND") return WaitCause::Unknown;
  const std::string reasons = to_lower(pend_reason);
  for (const KnownReason& known : kKnownReasons) {
    if (contains(reasons, known.words)) return known.cause;
  }
  return WaitCause::Unknown;
}

std::string id_of(std::string_view number, std::string_view index) {
  return parse_count(index) > 0 ? fmt::format("{}[{}]", number, index) : std::string(number);
}

}  // namespace cs::lsf
