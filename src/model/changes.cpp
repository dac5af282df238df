#include "cluster_status/model/changes.h"

#include <set>
#include <utility>

#include "cluster_status/text/format.h"
#include "cluster_status/text/time.h"

namespace cs {
namespace {

constexpr Int kSleep = 10 * kMinute;
constexpr size_t kMostAtOnce = 8;

// A cancelled job is no news: its owner did that.
View ending(JobState state) {
  switch (state) {
    case JobState::Completed: return "completed";
    case JobState::Failed:
    case JobState::NodeFailed: return "failed";
    case JobState::TimedOut: return "timed_out";
    case JobState::OutOfMemory: return "out_of_memory";
    case JobState::Preempted: return "preempted";
    case JobState::Gone: return "ended";
    default: return "";
  }
}

// The last tenth of its time, and at most the last quarter of an hour. Very short jobs are left in peace.
bool near_limit(const Job& job) {
  return job.elapsed_s && job.limit_s.value_or(0) >= 2 * kMinute &&
         *job.limit_s - *job.elapsed_s <= std::clamp(*job.limit_s / 10, kMinute, 15 * kMinute);
}

// An unknown value, or a pause in measuring, breaks the run.
Int track_idle(TrackedJob& tracked, const Job& job, const Watch& watch) {
  std::map<std::string, std::pair<Int, Int>> runs;
  Int idle = 0;
  for (const auto& card : job.gpus) {
    if (job.state != JobState::Running || !card.util || *card.util >= watch.idle_percent) continue;
    const std::string key = fill("{}/{}", card.node, card.index);
    const auto old = tracked.idle.find(key);
    const bool unbroken =
        old != tracked.idle.end() && card.measured_at - old->second.second <= std::max(kSleep, 3 * watch.interval);
    runs[key] = {unbroken ? old->second.first : card.measured_at, card.measured_at};
    idle += card.measured_at - runs[key].first >= watch.idle_seconds ? 1 : 0;
  }
  tracked.idle = std::move(runs);
  return idle;
}

class Tracker {
 public:
  Tracker(JobMemory& memory, const Snapshot& snapshot, const Watch& watch)
      : memory_(memory), snapshot_(snapshot), watch_(watch) {}

  std::vector<Event> run() {
    std::set<View> seen;
    for (const auto& job : snapshot_.jobs) {
      if (!is_over(job.state)) unfinished_arrays_.emplace(job.array_id());
      if (contains(job.id, "[") && !is_over(job.state)) continue;
      seen.insert(job.id);
      see(job);
    }
    for (auto& [id, tracked] : memory_.jobs) {
      if (!seen.contains(id) && !is_over(tracked.job.state)) miss(tracked);
    }
    tell_endings();
    std::erase_if(memory_.jobs, [&](const auto& entry) {
      return entry.second.end_told && entry.second.job.end.value_or(0) < snapshot_.now - kDay;
    });
    return std::move(events_);
  }

 private:
  void see(const Job& job) {
    const bool is_new = !memory_.jobs.contains(job.id);
    const bool old_news = is_over(job.state) &&
                          (!memory_.since || job.end.value_or(0) < std::max(*memory_.since, memory_.updated - kDay));
    if (is_new && old_news && job.end.value_or(0) < snapshot_.now - kDay) return;
    TrackedJob& tracked = memory_.jobs[job.id];
    const JobState before = is_new ? JobState::Pending : tracked.job.state;
    if (is_over(before) && !is_over(job.state)) tracked = {};
    if (is_new && old_news) tracked.end_told = true;
    if (is_over(job.state) && !is_over(before) && !old_news) memory_.wants_accounting = true;

    const Int idle = track_idle(tracked, job, watch_);
    // COMPLETING also comes between a run and its requeue; remembering it would hide that step.
    const JobState kept = job.state == JobState::Completing && !is_over(before) ? before : job.state;
    tracked.job = job;
    tracked.job.state = kept;
    tracked.job.idle_gpus = idle;
    tracked.missing_since.reset();
    if (job.array_id().empty()) tell_transition(before, tracked);
    if (job.state != JobState::Running) return;
    if (near_limit(job)) tell_once(tracked, &TrackedJob::limit_told, "near_limit");
    if (idle > 0) tell_once(tracked, &TrackedJob::idle_told, "idle_gpus");
  }

  void tell_transition(JobState before, TrackedJob& tracked) {
    const Job& job = tracked.job;
    if (job.state == JobState::Running && before != JobState::Running && before != JobState::Suspended)
      events_.push_back({"started", job});
    if (before != JobState::Running || (job.state != JobState::Pending && job.state != JobState::Suspended)) return;
    const Partition* partition = named(snapshot_.partitions, cs::before(job.partition, ','));
    const bool preempted = partition != nullptr && partition->preempts;
    if (preempted || job.state == JobState::Pending) events_.push_back({preempted ? "preempted" : "requeued", job});
    if (job.state == JobState::Pending) tracked.limit_told = tracked.idle_told = false;
  }

  // Once a job, and once for a whole array.
  void tell_once(TrackedJob& tracked, bool TrackedJob::*told, View kind) {
    if (tracked.*told) return;
    const View array = tracked.job.array_id();
    const bool sibling_told = !array.empty() && any(memory_.jobs, [&](const auto& entry) {
      return entry.second.*told && entry.second.job.array_id() == array;
    });
    tracked.*told = true;
    if (!sibling_told) events_.push_back({std::string(kind), tracked.job});
  }

  void miss(TrackedJob& tracked) {
    // The accounting lags a little, so the read that first misses a job is not the last word.
    if (snapshot_.site.accounting &&
        !(tracked.missing_since && (watch_.accounting_asked || snapshot_.now - *tracked.missing_since > kSleep))) {
      tracked.missing_since = tracked.missing_since.value_or(snapshot_.now);
      memory_.wants_accounting = true;
      unfinished_arrays_.emplace(tracked.job.array_id());
      return;
    }
    tracked.job.state = JobState::Gone;
    tracked.job.end = tracked.missing_since.value_or(snapshot_.now);
    tracked.job.elapsed_s.reset();
    tracked.job.exit_code.reset();
  }

  void tell_endings() {
    std::map<std::string, Event, std::less<>> arrays;
    for (auto& [id, tracked] : memory_.jobs) {
      const Job& job = tracked.job;
      if (!is_over(job.state) || tracked.end_told ||
          (!job.array_id().empty() && unfinished_arrays_.contains(job.array_id())))
        continue;
      tracked.end_told = true;
      if (!job.array_id().empty()) {
        arrays.emplace(job.array_id(), Event{"", job});
      } else if (!ending(job.state).empty()) {
        events_.push_back({std::string(ending(job.state)), job});
      }
    }
    for (const auto& [id, tracked] : memory_.jobs) {
      if (const auto found = arrays.find(tracked.job.array_id()); found != arrays.end())
        found->second.counts[tracked.job.state] += tracked.job.tasks;
    }
    for (auto& [id, event] : arrays) {
      const bool failed = any(event.counts, [](const auto& count) {
        return !one_of(ending(count.first), {"completed", "ended", ""});
      });
      event.kind = failed                                       ? "failed"
                   : event.counts.contains(JobState::Gone)      ? "ended"
                   : event.counts.contains(JobState::Completed) ? "completed"
                                                                : "";
      event.job.id = id;
      if (!event.kind.empty()) events_.push_back(std::move(event));
    }
  }

  JobMemory& memory_;
  const Snapshot& snapshot_;
  const Watch& watch_;
  std::set<std::string, std::less<>> unfinished_arrays_;
  std::vector<Event> events_;
};

}  // namespace

std::vector<Event> track(JobMemory& memory, const Snapshot& snapshot, const Watch& watch) {
  if (watch.accounting_asked) memory.wants_accounting = false;
  std::vector<Event> events = Tracker(memory, snapshot, watch).run();
  const bool slept = snapshot.now - memory.updated > std::max(kSleep, 3 * watch.interval);
  memory.updated = snapshot.now;
  if (!memory.since) {
    memory.since = snapshot.now;
    return {};
  }
  if (events.size() > (slept ? 1 : kMostAtOnce)) return {Event{"summary", {}, {}, std::move(events)}};
  return events;
}

bool track_fit(JobMemory& memory, View request, bool fits, Int now, Int interval) {
  if (memory.fit_request != request) {
    memory.fit_request = request;
    memory.fit_armed = !fits;
    memory.unfit_since.reset();
    return false;
  }
  if (fits) {
    memory.unfit_since.reset();
    return std::exchange(memory.fit_armed, false);
  }
  if (memory.unfit_since && now - *memory.unfit_since >= 3 * interval) memory.fit_armed = true;
  memory.unfit_since = memory.unfit_since.value_or(now);
  return false;
}

void recall(const JobMemory& memory, Snapshot& snapshot) {
  std::set<std::string, std::less<>> present;
  for (auto& job : snapshot.jobs) {
    present.insert(job.id);
    const auto found = memory.jobs.find(job.id);
    if (found != memory.jobs.end() && !job.gpus.empty()) job.idle_gpus = found->second.job.idle_gpus;
  }
  for (const auto& [id, tracked] : memory.jobs) {
    if (is_over(tracked.job.state) && !present.contains(id)) snapshot.jobs.push_back(tracked.job);
  }
}

}  // namespace cs
