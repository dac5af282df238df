#include "event_tables.h"

#include <algorithm>
#include <functional>
#include <string_view>
#include <tuple>

#include <fmt/format.h>

#include "cluster_status/history/records.h"
#include "cluster_status/html/parts.h"
#include "cluster_status/model/job_groups.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"

namespace cs::mining {
namespace {

struct LatestEvents {
  /// The latest first, after a header.
  TableRows rows;
  size_t count_of_all = 0;

  std::string heading(std::string_view subject) const {
    const size_t listed = rows.size() - 1;
    if (listed == count_of_all) return fmt::format("{} ({})", subject, listed);
    return fmt::format("{} (the latest {} of {})", subject, listed, count_of_all);
  }
};

LatestEvents latest_events(const std::vector<LoggedJob>& jobs, size_t most,
                           const std::function<bool(JobState)>& is_wanted) {
  struct Entry {
    const LoggedJob* job;
    const history::JobEvent* event;
  };
  std::vector<Entry> entries;
  for (const LoggedJob& job : jobs) {
    for (const history::JobEvent& event : job.events) {
      if (is_wanted(event.state)) {
        entries.push_back({.job = &job, .event = &event});
      }
    }
  }
  LatestEvents latest{.rows = {{"Time", "Job", "State", "Command", "User", "Account", "Partition"}},
                      .count_of_all = entries.size()};

  // Within one second, the addresses keep the order of the jobs and of their events.
  const auto recency = [](const Entry& entry) {
    return std::tuple(entry.event->time, entry.job, entry.event);
  };
  const size_t count = std::min(most, entries.size());
  std::ranges::partial_sort(entries, entries.begin() + static_cast<std::ptrdiff_t>(count),
                            std::greater<>(), recency);
  entries.resize(count);

  for (const auto& [job, event] : entries) {
    const std::string time =
        format_local(event->time, "%F %T") + (event->exact ? "" : " (noticed)");
    latest.rows.push_back({time, job->key, std::string(state_name(event->state)),
                           std::string(job->activity()), job->user, job->account, job->partition});
  }
  return latest;
}

}  // namespace

std::string events_section(const std::vector<LoggedJob>& jobs, const EventChoice& choice) {
  const LatestEvents latest = latest_events(
      jobs, choice.most, [&](JobState state) { return !choice.state || state == *choice.state; });
  return html::section(latest.heading("Changes of state"), html::table(latest.rows),
                       html::Width::Full);
}

std::string failures_section(const std::vector<LoggedJob>& jobs) {
  constexpr size_t kMostListed = 100;
  constexpr size_t kShownUnasked = 5;
  const LatestEvents latest = latest_events(jobs, kMostListed, [](JobState state) {
    return is_over(state) && concern_of(state, WaitCause::Unknown) == JobConcern::Failed;
  });
  if (latest.count_of_all == 0) return "";
  return html::section(
      latest.heading("Jobs that failed"),
      html::long_table("failures", html::without_links(latest.rows), kShownUnasked, "failures"),
      html::Width::Full);
}

}  // namespace cs::mining
