#include "endings.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/error_line.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/own_jobs.h"
#include "cluster_status/model/unread_errors.h"
#include "cluster_status/text/collections.h"

namespace cs {
namespace {

constexpr seconds kLongestHold = 1min;

std::optional<Event::Kind> array_ending_event(const std::map<JobState, int64_t>& counts) {
  for (const auto& [state, count] : counts) {
    if (went_wrong(state)) return Event::Kind::Failed;
  }
  if (counts.contains(JobState::Gone)) return Event::Kind::Ended;
  if (counts.contains(JobState::Completed)) return Event::Kind::Completed;
  return std::nullopt;
}

struct EndedArray {
  std::vector<Job> rows;
  bool was_told = false;
  /// A row that was not told is more than a cancelled one, which the accounting may name in its own
  /// way.
  bool has_news = false;
};

std::optional<Event> array_event(const std::string& id, EndedArray array,
                                 const FoldedJobs& all_folded) {
  if (array.was_told && !array.has_news) return std::nullopt;
  FoldedJobs folded;
  for (const FoldedJob& task : all_folded.tasks_of(id)) {
    folded.append(task, "");
  }
  count_each_task_once(array.rows, folded);
  if (array.rows.empty()) return std::nullopt;

  Event event{.job = array.rows.front()};
  std::vector<const Job*> rows;
  for (const Job& job : array.rows) {
    event.counts[job.state] += job.tasks;
    rows.push_back(&job);
  }
  for (const FoldedJob& task : folded.jobs) {
    ++event.counts[task.state];
  }
  const auto kind = array_ending_event(event.counts);
  if (!kind) return std::nullopt;
  event.kind = *kind;
  event.job.id = id;
  event.job.error_line.reset();
  if (const Job* task = job_with_commonest_error(rows)) {
    event.job.error_line = fmt::format("{}: {}", task->id, task->error_line.value_or(""));
  }
  return event;
}

}  // namespace

// A cancelled job is no news, because its owner did that.
std::optional<Event::Kind> ending_event(JobState state) {
  switch (state) {
    case JobState::Completed:
      return Event::Kind::Completed;
    case JobState::Failed:
    case JobState::NodeFailed:
      return Event::Kind::Failed;
    case JobState::TimedOut:
      return Event::Kind::TimedOut;
    case JobState::OutOfMemory:
      return Event::Kind::OutOfMemory;
    case JobState::Preempted:
      return Event::Kind::Preempted;
    case JobState::Gone:
      return Event::Kind::Ended;
    default:
      return std::nullopt;
  }
}

std::vector<Event> tell_endings(JobMemory& memory,
                                const std::function<bool(const TrackedJob&)>& is_ready) {
  const auto is_to_be_told = [&](const TrackedJob& tracked) {
    return is_over(tracked.job.state) && !tracked.end_told && is_ready(tracked);
  };
  std::map<std::string, EndedArray, std::less<>> arrays;
  for (const auto& [id, tracked] : memory.jobs) {
    if (tracked.job.is_array_task() && is_to_be_told(tracked)) {
      arrays.try_emplace(std::string(tracked.job.array_id()));
    }
  }

  std::vector<Event> events;
  for (auto& [id, tracked] : memory.jobs) {
    const Job& job = tracked.job;
    if (EndedArray* array = find_value(arrays, job.array_id())) {
      array->rows.push_back(job);
      array->was_told = array->was_told || tracked.end_told;
      array->has_news = array->has_news || (!tracked.end_told && job.state != JobState::Cancelled);
      tracked.end_told = true;
    } else if (is_to_be_told(tracked)) {
      tracked.end_told = true;
      if (const auto kind = ending_event(job.state)) {
        events.push_back({.kind = *kind, .job = job});
      }
    }
  }
  for (auto& [id, array] : arrays) {
    if (auto event = array_event(id, std::move(array), memory.folded_jobs)) {
      events.push_back(std::move(*event));
    }
  }
  return events;
}

void hold_back_unexplained(std::vector<Event>& events, JobMemory& memory,
                           const Snapshot& snapshot) {
  if (events.empty()) return;
  const sys_seconds now = snapshot.now;
  // The accounting is about to tell the files that the site's snapshot does not.
  for (const Job& job : jobs_to_explain(memory, snapshot.site.keeps_accounting)) {
    TrackedJob& tracked = memory.jobs.at(job.id);
    if (now - tracked.held_since.value_or(now) >= kLongestHold) continue;

    const size_t held = std::erase_if(events, [&](const Event& event) {
      return is_over(event.job.state) && event.job.id == job.whole_id();
    });
    if (held > 0) {
      tracked.end_told = false;
      tracked.held_since = tracked.held_since.value_or(now);
    }
  }
}

}  // namespace cs
