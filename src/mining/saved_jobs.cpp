#include "cluster_status/mining/saved_jobs.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/resources.h"

namespace cs::mining {
namespace {

std::vector<history::JobEvent> events_of_saved_job(const Job& job) {
  std::vector<history::JobEvent> events;
  const auto add = [&](JobState state, std::optional<sys_seconds> time) {
    if (!time) return;
    // Clocks get set back, and a local time may go through one hour twice.
    events.push_back(
        {.state = state, .time = events.empty() ? *time : std::max(*time, events.back().time)});
  };
  add(JobState::Pending, job.submit);
  add(JobState::Running, job.start);
  if (is_over(job.state)) {
    add(job.state, job.end);
  }
  return events;
}

}  // namespace

void SavedJobList::add(const Job& job, std::string_view cluster) {
  history::LoggedJob logged{.cluster = std::string(cluster),
                            .id = job.id,
                            .name = job.name,
                            .user = job.user,
                            .group = job.group,
                            .account = job.account,
                            .partition = job.partition,
                            .command = job.command,
                            .depends_on = job.depends_on,
                            .cpus = job.amount(resource::kCpu),
                            .memory = job.amount(resource::kMemory),
                            .gpus = job.amount(resource::kGpu),
                            .submit = job.submit,
                            .events = events_of_saved_job(job)};
  if (logged.events.empty()) return;

  // An id that is cut short may be several jobs', and a requeue may keep the time of submission.
  const bool may_come_again = !job.id.ends_with('+');
  const std::string run = fmt::format("{} {} {} {}", cluster, job.id, to_unix(logged.first_seen()),
                                      job.state == JobState::Requeued);
  const auto [entry, is_new] = places_.try_emplace(run, jobs_.size());
  if (is_new || !may_come_again) {
    jobs_.push_back(std::move(logged));
  } else if (logged.events.size() >= jobs_[entry->second].events.size()) {
    jobs_[entry->second] = std::move(logged);
  }
}

std::vector<history::LoggedJob> SavedJobList::finish(const history::JobFilter& filter) {
  const bool has_several_clusters = std::ranges::any_of(
      jobs_, [&](const history::LoggedJob& job) { return job.cluster != jobs_.front().cluster; });
  std::ranges::stable_sort(jobs_, {}, &history::LoggedJob::first_seen);
  history::name_and_filter(jobs_, filter, has_several_clusters);
  return std::move(jobs_);
}

}  // namespace cs::mining
