#include "cluster_status/model/changes.h"

#include <algorithm>
#include <functional>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/own_jobs.h"
#include "cluster_status/model/policy.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "endings.h"
#include "folded_cursor.h"
#include "folded_memory.h"
#include "remembered_jobs.h"

namespace cs {
namespace {

// A longer silence means that the laptop slept.
constexpr seconds kLongestPause = 10min;
constexpr size_t kMostEventsAtOnce = 8;

seconds longest_pause(const TrackingRules& rules) {
  return std::max(kLongestPause, 3 * rules.interval);
}

// Returns how many cards have been idle for long. An unknown value, or a pause in measuring, breaks
// a card's run.
int64_t track_idle_cards(TrackedJob& tracked, const Job& job, const TrackingRules& rules) {
  std::map<std::string, IdleRun> runs;
  int64_t idle_cards = 0;
  for (const Card& card : job.gpus) {
    if (job.state != JobState::Running || !card.util || *card.util >= rules.idle_percent) continue;
    const std::string key = fmt::format("{}/{}", card.node, card.index);
    IdleRun run{.first = card.measured_at, .latest = card.measured_at};
    const IdleRun* earlier = find_value(tracked.idle_runs, key);
    if (earlier != nullptr && card.measured_at - earlier->latest <= longest_pause(rules)) {
      run.first = earlier->first;
    }
    if (run.latest - run.first >= rules.idle_time) {
      ++idle_cards;
    }
    runs[key] = run;
  }
  tracked.idle_runs = std::move(runs);
  return idle_cards;
}

class JobTracker {
 public:
  JobTracker(JobMemory& memory, const Snapshot& snapshot, const TrackingRules& rules)
      : memory_(memory), snapshot_(snapshot), rules_(rules) {}

  std::vector<Event> run() {
    note_whole_jobs();
    note_folded_jobs();
    for (auto& [id, tracked] : memory_.jobs) {
      if (!seen_.contains(id) && !is_over(tracked.job.state)) {
        note_missing(tracked);
      }
    }
    append(events_, tell_endings(memory_, [&](const TrackedJob& tracked) {
             return !tracked.job.is_array_task() ||
                    !unfinished_arrays_.contains(tracked.job.array_id());
           }));
    tell_of_stuck_jobs();
    std::erase_if(memory_.jobs, [&](const auto& entry) {
      return entry.second.end_told && is_over_a_day_ago(entry.second.job.end);
    });
    tidy_memory(memory_, snapshot_.now);
    return std::move(events_);
  }

  /// The endings that `run` has only counted, because it had enough events for a summary.
  int64_t more_events() const { return more_events_; }

 private:
  bool is_over_a_day_ago(std::optional<sys_seconds> end) const {
    return end.value_or(sys_seconds()) < snapshot_.now - 24h;
  }

  // It is before we began to watch, or long before we last did.
  bool is_old_news(std::optional<sys_seconds> end) const {
    if (!memory_.since) return true;
    return end.value_or(sys_seconds()) <
           std::max<sys_seconds>(*memory_.since, memory_.updated - 24h);
  }

  void note_whole_jobs() {
    size_t waiting = 0;
    std::vector<JobKey> requeued;
    for (const Job& job : snapshot_.jobs) {
      if (const FoldedJob* folded = memory_.folded_jobs.find(key_of(job.id))) {
        if (is_over(job.state)) continue;
        requeued.push_back(folded->key);
      }
      if (!is_over(job.state)) {
        unfinished_arrays_.emplace(job.array_id());
        // Its id changes each time that a task starts.
        if (job.is_task_range()) continue;
      }
      if (job.state == JobState::Pending && ++waiting > kMostWholeJobs) {
        stop_following(job);
      } else {
        note_present(job);
      }
    }
    memory_.folded_jobs.remove(std::move(requeued));
  }

  // Its start will be told all the same, as that of any job that is new to us.
  void stop_following(const Job& waiting) {
    if (!memory_.jobs.contains(waiting.id)) return;
    note_present(waiting);
    memory_.jobs.erase(waiting.id);
  }

  void note_folded_jobs() {
    const FoldedJobs& folded = snapshot_.folded_jobs;
    if (folded.empty()) return;
    const std::set<JobKey> followed = note_followed_among(folded);

    FoldedJobs ended;
    std::vector<JobKey> requeued;
    FoldedCursor in_memory(memory_.folded_jobs);
    for (const FoldedJob& job : folded.jobs) {
      if (in_memory.reaches(job.key)) {
        if (!is_over(job.state)) {
          requeued.push_back(job.key);
        }
        continue;
      }
      if (!is_over(job.state) || followed.contains(job.key)) continue;
      if (!is_old_news(job.end)) {
        tell_folded_ending(job);
      } else if (is_over_a_day_ago(job.end)) {
        continue;
      }
      ended.append(job, folded.name_of(job));
    }
    memory_.folded_jobs.remove(std::move(requeued));
    memory_.folded_jobs.merge(ended);
  }

  // Those that are folded in the snapshot, but whole in the memory. Returns their keys.
  std::set<JobKey> note_followed_among(const FoldedJobs& folded) {
    std::set<JobKey> keys;
    std::vector<Job> changed;
    for (const auto& [id, tracked] : memory_.jobs) {
      const FoldedJob* job = folded.find(key_of(id));
      if (job == nullptr) continue;
      keys.insert(job->key);
      if (!is_over(job->state) || job->state != tracked.job.state) {
        folded.unfold(*job, changed.emplace_back(tracked.job));
      }
    }
    for (const Job& job : changed) {
      if (is_over(job.state)) {
        note_present(job);
      } else {
        stop_following(job);
      }
    }
    return keys;
  }

  // A task's is told with its array's.
  void tell_folded_ending(const FoldedJob& job) {
    memory_.wants_accounting = true;
    const auto kind = ending_event(job.state);
    if (!kind || job.key.is_task()) return;
    if (events_.size() > kMostEventsAtOnce) {
      ++more_events_;
    } else {
      snapshot_.folded_jobs.unfold(job, events_.emplace_back(Event{.kind = *kind}).job);
    }
  }

  void note_present(const Job& job) {
    const bool is_new = !memory_.jobs.contains(job.id);
    const bool old_news = is_over(job.state) && is_old_news(job.end);
    if (is_new && old_news && is_over_a_day_ago(job.end)) return;

    seen_.insert(job.id);
    TrackedJob& tracked = memory_.jobs[job.id];
    const JobState previous = is_new ? JobState::Pending : tracked.job.state;
    if (is_over(previous) && !is_over(job.state)) {
      tracked = {};
    }
    if (is_new && old_news) {
      tracked.end_told = true;
    }
    const bool was_requeued = !is_new && job.restarts > tracked.job.restarts;
    if (was_requeued || (is_over(job.state) && !is_over(previous) && !old_news)) {
      memory_.wants_accounting = true;
    }

    const int64_t idle_cards = track_idle_cards(tracked, job, rules_);
    const Job last = std::exchange(tracked.job, job);
    add_remembered_facts(last, tracked.job);
    tracked.job.idle_gpus = idle_cards;
    tracked.missing_since.reset();
    // A job also cleans up between a run and its requeue, and remembering that would hide the step.
    if (job.state == JobState::Completing && !is_over(previous)) {
      tracked.job.state = previous;
      tracked.job.restarts = last.restarts;
    } else if (!job.is_array_task()) {
      tell_transition(previous, was_requeued, tracked);
    }

    if (job.state != JobState::Running) return;
    if (is_near_limit(job)) {
      tell_once(tracked, &TrackedJob::limit_told, Event::Kind::NearLimit);
    }
    if (idle_cards > 0) {
      tell_once(tracked, &TrackedJob::idle_told, Event::Kind::IdleGpus);
    }
  }

  void tell_transition(JobState previous, bool was_requeued, TrackedJob& tracked) {
    const Job& job = tracked.job;
    if (previous != JobState::Running) {
      if (job.state == JobState::Running && previous != JobState::Suspended) {
        events_.push_back({.kind = Event::Kind::Started, .job = job});
      }
      return;
    }
    // It may be running again already.
    const bool lost_its_run =
        job.state == JobState::Pending || (was_requeued && job.state == JobState::Running);
    if (!lost_its_run && job.state != JobState::Suspended) return;

    const Partition* partition = find_by_name(snapshot_.partitions, before(job.partition, ','));
    if (partition != nullptr && partition->preemption != PreemptionMode::Never) {
      events_.push_back({.kind = Event::Kind::Preempted, .job = job});
    } else if (lost_its_run) {
      events_.push_back({.kind = Event::Kind::Requeued, .job = job});
    }
    if (lost_its_run) {
      tracked.limit_told = false;
      tracked.idle_told = false;
    }
  }

  // Once for a job, and once for a whole array.
  void tell_once(TrackedJob& tracked, bool TrackedJob::*told, Event::Kind kind) {
    if (tracked.*told) return;
    const auto is_sibling_that_was_told = [&](const auto& entry) {
      return entry.second.*told && entry.second.job.array_id() == tracked.job.array_id();
    };
    // Only an array's first task in a refresh has the memory searched.
    const bool array_was_told = tracked.job.is_array_task() &&
                                (!told_arrays_.emplace(tracked.job.array_id(), kind).second ||
                                 std::ranges::any_of(memory_.jobs, is_sibling_that_was_told));
    tracked.*told = true;
    if (!array_was_told) {
      events_.push_back({.kind = kind, .job = tracked.job});
    }
  }

  void note_missing(TrackedJob& tracked) {
    // The accounting lags a little, so the read that first misses a job is not the last word.
    const bool waited_enough =
        tracked.missing_since &&
        (rules_.accounting_asked || snapshot_.now - *tracked.missing_since > kLongestPause);
    const sys_seconds missing_since = tracked.missing_since.value_or(snapshot_.now);
    if (snapshot_.site.keeps_accounting && !waited_enough) {
      tracked.missing_since = missing_since;
      memory_.wants_accounting = true;
      unfinished_arrays_.emplace(tracked.job.array_id());
      return;
    }
    tracked.job.state = JobState::Gone;
    tracked.job.end = missing_since;
    tracked.job.elapsed.reset();
    tracked.job.exit_code.reset();
  }

  // Once for a job or a whole array, for as long as it waits.
  void tell_of_stuck_jobs() {
    std::set<std::string> told;
    for (const Job& job : snapshot_.jobs) {
      if (job.state != JobState::Pending) continue;
      const std::string id(job.whole_id());
      if (memory_.stuck_told.contains(id)) {
        told.insert(id);
      } else if (never_starts(job.cause) && told.insert(id).second) {
        events_.push_back({.kind = Event::Kind::NeverStarts, .job = job});
        events_.back().job.id = id;
      }
    }
    memory_.stuck_told = std::move(told);
  }

  JobMemory& memory_;
  const Snapshot& snapshot_;
  const TrackingRules& rules_;
  std::set<std::string, std::less<>> unfinished_arrays_;
  std::set<std::pair<std::string, Event::Kind>> told_arrays_;
  /// The ids of the followed jobs that the snapshot has.
  std::set<std::string> seen_;
  std::vector<Event> events_;
  int64_t more_events_ = 0;
};

}  // namespace

std::string_view event_name(Event::Kind kind) {
  switch (kind) {
    case Event::Kind::Started:
      return "started";
    case Event::Kind::Completed:
      return "completed";
    case Event::Kind::Failed:
      return "failed";
    case Event::Kind::OutOfMemory:
      return "out_of_memory";
    case Event::Kind::TimedOut:
      return "timed_out";
    case Event::Kind::Preempted:
      return "preempted";
    case Event::Kind::Requeued:
      return "requeued";
    case Event::Kind::Ended:
      return "ended";
    case Event::Kind::NeverStarts:
      return "never_starts";
    case Event::Kind::NearLimit:
      return "near_limit";
    case Event::Kind::IdleGpus:
      return "idle_gpus";
    case Event::Kind::Fits:
      return "fits";
    case Event::Kind::Summary:
      return "summary";
  }
  return "";
}

std::vector<Event> track_jobs(JobMemory& memory, const Snapshot& snapshot,
                              const TrackingRules& rules) {
  if (rules.accounting_asked) {
    memory.wants_accounting = false;
  }
  JobTracker tracker(memory, snapshot, rules);
  std::vector<Event> events = tracker.run();

  const bool slept = snapshot.now - memory.updated > longest_pause(rules);
  memory.updated = snapshot.now;
  if (!memory.since) {
    memory.since = snapshot.now;
    return {};
  }

  const size_t most = slept ? 1 : kMostEventsAtOnce;
  if (events.size() > most) {
    return {Event{.kind = Event::Kind::Summary,
                  .parts = std::move(events),
                  .more_parts = tracker.more_events()}};
  }
  if (rules.awaits_error_lines) {
    hold_back_unexplained(events, memory, snapshot);
  }
  return events;
}

std::vector<Event> remember_error_lines(JobMemory& memory, const std::vector<Job>& explained) {
  for (const Job& job : explained) {
    if (TrackedJob* tracked = find_value(memory.jobs, job.id)) {
      add_remembered_facts(job, tracked->job);
    }
  }
  return tell_endings(memory,
                      [](const TrackedJob& tracked) { return tracked.held_since.has_value(); });
}

bool track_fit(WatchedFit& watched, std::string_view request, bool fits, sys_seconds now,
               seconds interval) {
  if (watched.request != request) {
    watched = {.request = std::string(request), .armed = !fits};
    return false;
  }
  if (fits) {
    watched.unfit_since.reset();
    return std::exchange(watched.armed, false);
  }
  if (!watched.unfit_since) {
    watched.unfit_since = now;
  } else if (now - *watched.unfit_since >= 3 * interval) {
    watched.armed = true;
  }
  return false;
}

}  // namespace cs
