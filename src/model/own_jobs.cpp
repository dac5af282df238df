#include "cluster_status/model/own_jobs.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "cluster_status/text/collections.h"

namespace cs {
namespace {

// Above the largest index that a scheduler allows.
constexpr int64_t kLargestTask = 5'000'000;

bool lost_its_nodes(const Job& run) {
  return run.phase == JobPhase::Requeued ||
         is_one_of(run.state, {JobState::Preempted, JobState::NodeFailed});
}

// `queued` is the job as the queue has it, or null. Either of the two may be the older.
bool is_earlier_run(const Job& row, const Job* queued) {
  if (row.nodes.empty() || !row.end) return false;
  if (row.phase == JobPhase::Requeued) return true;
  if (queued == nullptr) return false;
  if (queued->state == JobState::Pending) return lost_its_nodes(row) || queued->restarts > 0;
  return queued->restarts > 0 && queued->start > row.start;
}

void add_earlier_run(Job run, Snapshot& snapshot) {
  std::vector<Job>& runs = snapshot.earlier_runs[run.id];
  if (std::ranges::find(runs, run.start, &Job::start) != runs.end()) return;
  if (!is_over(run.state)) {
    run.state = JobState::Requeued;
  }
  runs.insert(std::ranges::upper_bound(runs, run.start, {}, &Job::start), std::move(run));
}

void merge_ended_job(const Job& ended, Job& job) {
  complete_job_from(ended, job);
  if (!is_over(job.state)) return;
  job.peak_memory = ended.peak_memory;
  // The controller may call it failed, where the accounting knows that memory ran out.
  if (ended.state == JobState::OutOfMemory) {
    job.state = ended.state;
  }
}

// The lowest wins a task. One that was requeued is waiting again, whatever its last run came to.
int rank_of_claim(JobState state, bool is_range) {
  if (state == JobState::Gone) return 4;
  if (is_over(state)) return is_range ? 3 : 2;
  return is_range ? 1 : 0;
}

int rank_of_claim(const Job& job) { return rank_of_claim(job.state, job.is_task_range()); }

// A row that is left with no task gets a count of 0.
void share_out_tasks(std::vector<Job*> rows) {
  std::ranges::stable_sort(rows, {}, [](const Job* job) { return rank_of_claim(*job); });
  std::vector<bool> taken;
  for (Job* row : rows) {
    std::vector<int64_t> tasks = task_indices(*row);
    const size_t repeated = std::erase_if(tasks, [&](int64_t task) {
      if (task > kLargestTask) return false;
      const auto index = static_cast<size_t>(task);
      taken.resize(std::max(taken.size(), index + 1));
      const bool was_taken = taken[index];
      taken[index] = true;
      return was_taken;
    });
    if (repeated > 0) {
      set_task_indices(*row, tasks);
    }
  }
}

// An array's reason stays as it was when a task was last tried.
void refine_throttled_arrays(std::vector<Job>& jobs) {
  std::map<std::string_view, int64_t> started;
  for (const Job& job : jobs) {
    if (job.is_array_task() && job.state != JobState::Pending && !is_over(job.state)) {
      ++started[job.array_id()];
    }
  }
  for (Job& job : jobs) {
    const auto throttle = array_throttle(job);
    if (!throttle || job.state != JobState::Pending) continue;
    const bool is_full = started[job.array_id()] >= *throttle;
    if (is_full &&
        is_one_of(job.cause, {WaitCause::Unknown, WaitCause::Resources, WaitCause::Priority})) {
      job.cause = WaitCause::ArrayThrottle;
    } else if (!is_full && job.cause == WaitCause::ArrayThrottle) {
      job.cause = WaitCause::NextTask;
    }
  }
}

/// Follows dependencies from the jobs that will never start to all that wait for them.
class StuckJobs {
 public:
  explicit StuckJobs(std::vector<Job>& jobs) {
    for (Job& job : jobs) {
      if (is_over(job.state)) continue;
      if (never_starts(job.cause)) {
        unvisited_.push_back(&job);
      }
      if (job.is_array_task()) {
        ++hopeful_rows_[job.array_id()];
      }
      if (job.cause != WaitCause::Dependency) continue;
      for (const std::string& id : job.depends_on) {
        dependants_[id].push_back(&job);
      }
    }
  }

  void mark_dependants() {
    while (!unvisited_.empty()) {
      const Job& job = *unvisited_.back();
      unvisited_.pop_back();
      if (job.is_array_task()) {
        --hopeful_rows_[job.array_id()];
        visit(job.array_id());
      }
      visit(job.id);
    }
  }

 private:
  void visit(std::string_view id) {
    stuck_.insert(id);
    for (Job* job : dependants_[id]) {
      if (job->cause == WaitCause::Dependency && is_blocked(*job, id)) {
        job->cause = WaitCause::StuckDependency;
        unvisited_.push_back(job);
      }
    }
  }

  bool is_blocked(const Job& job, std::string_view stuck_id) {
    if (job.dependency_rule == DependencyRule::SameTask) return hopeful_rows_[stuck_id] == 0;
    return job.dependency_rule == DependencyRule::All ||
           std::ranges::all_of(job.depends_on,
                               [&](std::string_view id) { return stuck_.contains(id); });
  }

  std::vector<const Job*> unvisited_;
  /// The ids of jobs, and of arrays of which any task is stuck.
  std::set<std::string_view> stuck_;
  /// By array, its unfinished rows that are not known to be stuck.
  std::map<std::string_view, int64_t> hopeful_rows_;
  std::map<std::string_view, std::vector<Job*>> dependants_;
};

}  // namespace

void merge_accounted_jobs(std::vector<Job> rows, Snapshot& snapshot) {
  std::map<std::string, size_t> queued;
  for (size_t i = 0; i < snapshot.jobs.size(); ++i) {
    queued.emplace(snapshot.jobs[i].id, i);
  }
  std::unordered_map<std::string, const Job*> last_rows;
  for (const Job& row : rows) {
    last_rows[row.id] = &row;
  }

  for (Job& row : rows) {
    const size_t* index = find_value(queued, row.id);
    Job* job = index == nullptr ? nullptr : &snapshot.jobs[*index];
    const bool is_last = last_rows[row.id] == &row;
    if (is_earlier_run(row, job) || (!is_last && !row.nodes.empty())) {
      add_earlier_run(std::move(row), snapshot);
    } else if (is_last && is_over(row.state) && job != nullptr) {
      merge_ended_job(row, *job);
    } else if (is_last && is_over(row.state)) {
      snapshot.jobs.push_back(std::move(row));
    }
  }
}

void complete_job_from(const Job& sighting, Job& job) {
  const bool tells_paths = job.output.is_withheld && !sighting.work_dir.empty();
  if (tells_paths) {
    job.command = sighting.command;
  }
  if (tells_paths || (sighting.output.is_certain && !job.output.is_certain)) {
    job.output = sighting.output;
    job.work_dir = sighting.work_dir;
  }
  if (job.submit_line.empty()) {
    job.submit_line = sighting.submit_line;
  }
}

void count_each_task_once(std::vector<Job>& jobs) {
  // Rows overlap only in an array that has a range, and an ended row from another source.
  std::set<std::string_view> with_range;
  for (const Job& job : jobs) {
    if (job.is_task_range()) {
      with_range.insert(job.array_id());
    }
  }
  std::map<std::string, std::vector<Job*>> arrays;
  for (Job& job : jobs) {
    if (with_range.contains(job.array_id())) {
      arrays[std::string(job.array_id())].push_back(&job);
    }
  }
  for (const auto& [id, rows] : arrays) {
    if (rows.size() > 1 &&
        std::ranges::any_of(rows, [](const Job* job) { return is_over(job->state); })) {
      share_out_tasks(rows);
    }
  }
  std::erase_if(jobs, [](const Job& job) { return job.tasks == 0; });
}

void count_each_task_once(std::vector<Job>& jobs, FoldedJobs& folded) {
  std::vector<JobKey> outranked;
  for (Job& row : jobs) {
    if (!row.is_task_range() || folded.tasks_of(row.array_id()).empty()) continue;
    const int64_t array = leading_number_of(row.id);
    std::vector<int64_t> tasks = task_indices(row);
    const size_t lost = std::erase_if(tasks, [&](int64_t task) {
      const FoldedJob* rival = folded.find(JobKey{.number = array, .task = task});
      if (rival == nullptr) return false;
      if (rank_of_claim(rival->state, /*is_range=*/false) < rank_of_claim(row)) return true;
      outranked.push_back(rival->key);
      return false;
    });
    if (lost > 0) {
      set_task_indices(row, tasks);
    }
  }
  folded.remove(std::move(outranked));
  count_each_task_once(jobs);
}

void refine_wait_causes(std::vector<Job>& jobs) {
  refine_throttled_arrays(jobs);
  StuckJobs(jobs).mark_dependants();
}

}  // namespace cs
