#include "job_states.h"

#include <array>
#include <string>

#include "cluster_status/text/strings.h"

namespace cs::pbs {
namespace {

struct KnownComment {
  std::string_view words;
  WaitCause cause;
};

// In lower case. The first that a comment has decides.
constexpr auto kKnownComments = std::to_array<KnownComment>({
    {"can never run: insufficient", WaitCause::TooLarge},
    {"can never run", WaitCause::Invalid},
    {"would conflict with", WaitCause::Priority},
    {"strict ordering", WaitCause::Priority},
    {"queue not started", WaitCause::PartitionClosed},
    {"dedicated time", WaitCause::Maintenance},
    {"per-user limit", WaitCause::UserLimit},
    {"user has reached", WaitCause::UserLimit},
    {"would exceed user", WaitCause::UserLimit},
    {"subjobs limit", WaitCause::ArrayThrottle},
    {"ineligible state: offline", WaitCause::NodesUnavailable},
    {"ineligible state: down", WaitCause::NodesUnavailable},
    {"ineligible state", WaitCause::Resources},
    {"insufficient amount of resource", WaitCause::Resources},
    {"not enough free nodes", WaitCause::Resources},
    {"no available resources", WaitCause::Resources},
    {"limit reached", WaitCause::GroupLimit},
});

WaitCause cause_of_hold(const WaitSigns& signs) {
  if (contains(signs.holds, 'u')) return WaitCause::HeldByUser;
  if (contains(signs.comment, "too many failed attempts")) return WaitCause::LaunchFailed;
  return signs.holds == "s" && signs.depends ? WaitCause::Dependency : WaitCause::HeldByAdmin;
}

}  // namespace

std::optional<JobState> state_of_letter(std::string_view letter) {
  if (letter.size() != 1) return std::nullopt;
  switch (letter.front()) {
    case 'Q':
    case 'H':
    case 'W':
    case 'T':
    case 'B':
      return JobState::Pending;
    case 'R':
      return JobState::Running;
    case 'S':
    case 'U':
      return JobState::Suspended;
    case 'E':
      return JobState::Completing;
    case 'F':
    case 'X':
      return JobState::Gone;
    default:
      return std::nullopt;
  }
}

WaitCause wait_cause_of(const WaitSigns& signs) {
  if (signs.state == 'H') return cause_of_hold(signs);
  if (signs.state == 'W') return WaitCause::BeginTime;
  const std::string comment = to_lower(signs.comment);
  for (const KnownComment& known : kKnownComments) {
    if (contains(comment, known.words)) return known.cause;
  }
  return WaitCause::Unknown;
}

}  // namespace cs::pbs
