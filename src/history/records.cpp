#include "cluster_status/history/records.h"

#include <algorithm>

#include "cluster_status/text/strings.h"

namespace cs::history {

std::optional<sys_seconds> LoggedJob::start() const {
  const auto found = std::ranges::find(events, JobState::Running, &JobEvent::state);
  if (found == events.end()) return std::nullopt;
  return found->time;
}

std::optional<sys_seconds> LoggedJob::end() const {
  if (!is_over(events.back().state)) return std::nullopt;
  return events.back().time;
}

std::optional<seconds> LoggedJob::wait() const {
  const auto started = start();
  if (!submit || !started) return std::nullopt;
  return std::max(0s, *started - *submit);
}

std::string_view LoggedJob::activity() const {
  return first_non_empty({base_name(before(command, ' ')), name, "(unknown)"});
}

}  // namespace cs::history
