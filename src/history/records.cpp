#include "cluster_status/history/records.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs::history {
namespace {

// An id that is used again comes long after its last job ended. A requeue does not.
constexpr seconds kLongestRequeue = 10min;

bool passes_filter(const LoggedJob& job, const JobFilter& filter) {
  if (filter.since && job.first_seen() < *filter.since) return false;
  if (filter.until && job.first_seen() >= *filter.until) return false;
  if (!filter.accounts.empty() && !contains(filter.accounts, job.account)) return false;
  if (!filter.users.empty() && !contains(filter.users, job.user)) return false;
  if (filter.partitions.empty()) return true;
  return std::ranges::any_of(split_list(job.partition), [&](const std::string& name) {
    return contains(filter.partitions, name);
  });
}

}  // namespace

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

void name_and_filter(std::vector<LoggedJob>& jobs, const JobFilter& filter, bool several_clusters) {
  struct RunsOfId {
    int64_t count = 0;
    /// The last one's place among the jobs that pass, if it passed.
    std::optional<size_t> last_place;
  };
  std::unordered_map<std::string, RunsOfId> runs_by_id;
  runs_by_id.reserve(jobs.size());

  // Those that pass move to the front, since a second list would double the memory.
  size_t kept = 0;
  for (size_t i = 0; i < jobs.size(); ++i) {
    LoggedJob& job = jobs[i];
    job.key = several_clusters ? job.cluster + "/" + job.id : job.id;
    RunsOfId& runs = runs_by_id[job.key];
    ++runs.count;
    if (runs.count > 1) {
      job.key += fmt::format("#{}", runs.count);
    }
    if (runs.last_place &&
        job.first_seen() - jobs[*runs.last_place].events.back().time < kLongestRequeue) {
      job.earlier_run = kept - *runs.last_place;
    }

    if (!passes_filter(job, filter)) {
      runs.last_place.reset();
      continue;
    }
    runs.last_place = kept;
    if (kept != i) {
      jobs[kept] = std::move(job);
    }
    ++kept;
  }
  jobs.resize(kept);
}

}  // namespace cs::history
