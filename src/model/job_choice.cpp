#include "cluster_status/model/job_choice.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <optional>
#include <set>
#include <utility>

#include "cluster_status/model/job_groups.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs {
namespace {

ChosenJob chosen_of(std::string_view id, std::vector<Job> members, bool is_array) {
  std::ranges::stable_sort(members, {}, [](const Job& job) {
    const std::string_view number = job.is_array_task() ? task_list_of(job.id) : job.id;
    return std::pair(concern_of(job), parse_count(number).value_or(kLargestCount));
  });
  return {.id = std::string(id), .members = std::move(members), .is_array = is_array};
}

std::vector<Job> tasks_named(const Snapshot& snapshot, std::string_view id) {
  const std::vector<int64_t> listed = task_indices({.id = std::string(id)});
  const std::set<int64_t> wanted(listed.begin(), listed.end());
  std::vector<Job> members;
  for (const Job& job : snapshot.jobs) {
    if (job.array_id() != whole_id_of(id)) continue;
    std::vector<int64_t> tasks = task_indices(job);
    std::erase_if(tasks, [&](int64_t task) { return !wanted.contains(task); });
    if (tasks.empty()) continue;

    Job& member = members.emplace_back(job);
    if (job.is_task_range()) {
      set_task_indices(member, tasks);
      // A task gets a number of its own when it first starts.
      const auto* runs = find_value(snapshot.earlier_runs, member.id);
      member.number = runs == nullptr ? "" : runs->back().number;
    }
  }
  return members;
}

std::optional<ChosenJob> choose_by_id(const Snapshot& snapshot, std::string_view id) {
  std::vector<Job> members;
  if (names_tasks(id)) {
    members = tasks_named(snapshot, id);
  } else {
    // The parts of a heterogeneous job are "7+0" and "7+1".
    std::ranges::copy_if(snapshot.jobs, std::back_inserter(members), [&](const Job& job) {
      return job.whole_id() == id || before(job.id, '+') == id;
    });
  }
  if (!members.empty()) {
    const bool names_one_task = names_tasks(id) && !Job{.id = std::string(id)}.is_task_range();
    const bool is_array = members.front().is_array_task() && !names_one_task;
    // The user may have spelt a task as another scheduler does.
    const std::string own_id(names_one_task ? members.front().id : id);
    return chosen_of(own_id, std::move(members), is_array);
  }

  const auto task = std::ranges::find(snapshot.jobs, id, &Job::number);
  if (task == snapshot.jobs.end()) return std::nullopt;
  return chosen_of(task->id, {*task}, /*is_array=*/false);
}

}  // namespace

std::map<JobState, int64_t> ChosenJob::counts() const {
  std::map<JobState, int64_t> counts;
  for (const Job& job : members) {
    counts[job.state] += job.tasks;
  }
  return counts;
}

bool ChosenJob::is_over() const {
  return std::ranges::all_of(members, [](const Job& job) { return cs::is_over(job.state); });
}

std::vector<int64_t> ChosenJob::unfinished_tasks() const {
  std::vector<int64_t> tasks;
  for (const Job& job : members) {
    if (!has_stopped(job.state)) {
      append(tasks, task_indices(job));
    }
  }
  return tasks;
}

bool looks_like_job_id(std::string_view word) {
  if (take_while(word, is_digit).empty()) return false;
  if (consume_prefix(word, "+")) return parse_count(word).has_value();
  return word.empty() || ((consume_prefix(word, "_") || word.starts_with('[')) && !word.empty() &&
                          word.find_first_not_of("0123456789[]-,:%") == std::string_view::npos);
}

std::optional<std::string_view> job_id_in(const Snapshot& snapshot, std::string_view word) {
  if (word.ends_with('.')) return std::nullopt;
  std::string_view id = take_until(word, '.');
  const std::string& server = snapshot.site.server_name;
  const bool has_other_ending = !word.empty() && (server.empty() || before(word, '.') != server);
  consume_suffix(id, "[]");
  if (has_other_ending || !looks_like_job_id(id)) return std::nullopt;
  return id;
}

std::vector<ChosenJob> choose_jobs(const Snapshot& snapshot, std::string_view word) {
  if (const auto id = job_id_in(snapshot, word)) {
    if (auto chosen = choose_by_id(snapshot, *id)) return {std::move(*chosen)};
  }

  // Ids rise with each submission, whereas a job's time of submission moves when it is requeued.
  std::map<int64_t, std::vector<const Job*>, std::greater<>> matches;
  for (const Job& job : snapshot.jobs) {
    if (word.empty() || job.name == word || job.whole_name() == word) {
      matches[leading_number_of(job.id)].push_back(&job);
    }
  }

  std::vector<ChosenJob> chosen;
  for (const auto& [id, rows] : matches) {
    std::vector<Job> members;
    for (const Job* job : rows) {
      members.push_back(*job);
    }
    chosen.push_back(
        chosen_of(std::to_string(id), std::move(members), rows.front()->is_array_task()));
    if (word.empty()) break;
  }
  return chosen;
}

const Job* first_waiting_member(const ChosenJob& chosen) {
  const auto waiting = std::ranges::find(chosen.members, JobState::Pending, &Job::state);
  return waiting == chosen.members.end() ? nullptr : &*waiting;
}

const Job& most_telling_member(const ChosenJob& chosen) {
  const auto rank = [](const Job& job) {
    if (went_wrong(job.state)) return 0;
    if (job.state == JobState::Running) return 1;
    if (!job.nodes.empty()) return 2;
    return is_over(job.state) ? 4 : 3;
  };
  return *std::ranges::min_element(chosen.members, {}, rank);
}

}  // namespace cs
