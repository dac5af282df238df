#include "cluster_status/model/records.h"

#include "cluster_status/model/job.h"

namespace cs {

std::optional<Int> LoggedJob::time_of(View state) const {
  const auto found =
      std::find_if(events.begin(), events.end(), [&](const JobEvent& event) { return event.state == state; });
  return found == events.end() ? std::nullopt : std::optional(found->time);
}

std::optional<Int> LoggedJob::end() const {
  return is_over(state_named(events.back().state).value_or(JobState::Gone)) ? std::optional(events.back().time)
                                                                            : std::nullopt;
}

std::optional<Int> LoggedJob::wait() const {
  const auto start = time_of("RUNNING");
  return submit && start ? std::optional(std::max<Int>(0, *start - *submit)) : std::nullopt;
}

View LoggedJob::activity() const {
  const View script = base_name(before(command, ' '));
  return !script.empty() ? script : name.empty() ? "(unknown)" : View(name);
}

}  // namespace cs
