// One list of the user's jobs: naming them, counting their tasks, and grouping their failures.

#include "cluster_status/model/own_jobs.h"

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/failed_tasks.h"
#include "cluster_status/model/job_choice.h"
#include "cluster_status/model/job_rows.h"
#include "slurm/job_fields.h"
#include "slurm/sections.h"
#include "support/catch.h"
#include "support/snapshots.h"

namespace cs {
namespace {

Job own_job(const std::string& id, JobState state, const std::string& name = "run") {
  return {
      .id = id, .name = name, .partition = "gpu", .state = state, .tasks = slurm::count_tasks(id)};
}

Job dependant(const std::string& id, std::string_view dependency) {
  Job job = own_job(id, JobState::Pending);
  job.cause = WaitCause::Dependency;
  slurm::set_dependencies(job, dependency);
  return job;
}

std::string ids_chosen(const Snapshot& snapshot, std::string_view word) {
  std::vector<std::string> ids;
  for (const ChosenJob& chosen : choose_jobs(snapshot, word)) {
    for (const Job& job : chosen.members) {
      ids.push_back(job.id);
    }
  }
  return join(ids, " ");
}

}  // namespace

TEST_CASE("A job is named by its id, a task, a range or its name") {
  const Snapshot snapshot{
      .jobs = {own_job("9", JobState::Running), own_job("10_0", JobState::Failed),
               own_job("10_[1-5]", JobState::Pending), own_job("8", JobState::Running, "9"),
               own_job("7", JobState::Running, "2024")}};
  CHECK(ids_chosen(snapshot, "") == "10_0 10_[1-5]");
  CHECK(ids_chosen(snapshot, "run") == "10_0 10_[1-5] 9");
  CHECK(ids_chosen(snapshot, "10_3") == "10_3");
  CHECK(ids_chosen(snapshot, "10_[4-9]") == "10_[4-5]");
  CHECK(ids_chosen(snapshot, "9") == "9");
  CHECK(ids_chosen(snapshot, "2024") == "7");
  for (const char* stranger : {"1", "10_6", "ru", "*"}) {
    CHECK(ids_chosen(snapshot, stranger).empty());
  }
}

TEST_CASE("A task that two sources name is counted once, as the more exact one has it") {
  Snapshot snapshot{.jobs = {own_job("73_[0-49]", JobState::Cancelled),
                             own_job("73_0", JobState::Completed),
                             own_job("73_[1-49%2]", JobState::Cancelled)}};
  count_each_task_once(snapshot.jobs);
  CHECK(group_jobs(snapshot).ended.at(0).counts ==
        std::map<JobState, int64_t>{{JobState::Completed, 1}, {JobState::Cancelled, 49}});
}

TEST_CASE("A sweep has ended only when its last task has") {
  for (const JobState last : {JobState::Running, JobState::Pending}) {
    const Snapshot snapshot{.jobs = {own_job("7_0", JobState::Failed), own_job("7_1", last)}};
    const JobRows rows = group_jobs(snapshot);
    CHECK(rows.ended.empty());
    CHECK(rows.running_arrays.size() + rows.waiting.size() == 1);
  }
}

TEST_CASE("What waits for a job that will never start will never start") {
  std::vector<Job> jobs{
      dependant("5", "afterok:4"),           dependant("4", "afterok:1,afterany:2"),
      dependant("6", "afterok:2?afterok:1"), dependant("7", "afterok:2?afterok:4"),
      dependant("8", "afterok:9"),           dependant("9", "afterok:8"),
      own_job("1", JobState::Running),       own_job("2", JobState::Pending)};
  jobs.back().cause = WaitCause::TooLong;
  refine_wait_causes(jobs);
  std::string stuck;
  for (const Job& job : jobs) {
    stuck += job.cause == WaitCause::StuckDependency ? job.id : "";
  }
  CHECK(stuck == "547");
}

TEST_CASE("Of a huge sweep a sample is read, which misses no way of ending") {
  std::vector<Job> jobs;
  jobs.reserve(10'000);
  for (int task = 0; task < 10'000; ++task) {
    jobs.push_back(
        own_job(fmt::format("7_{}", task), task == 9'876 ? JobState::TimedOut : JobState::Failed));
  }
  std::map<std::string, ErrorLine> errors;
  for (const Job* job : sample_failed_jobs(jobs, 200)) {
    errors[job->id] = {.text = "KeyError: " + job->id};
  }
  std::vector<std::pair<int64_t, bool>> groups;
  for (const TaskFailure& failure : group_failures(jobs, errors)) {
    groups.emplace_back(failure.count(), failure.error.has_value());
  }
  CHECK(groups == std::vector<std::pair<int64_t, bool>>{{199, true}, {1, true}, {9'800, false}});
}

TEST_CASE("A sample meets each column of a grid, and the node in an error splits no group") {
  for (const int64_t columns : {2, 4, 5, 10, 25}) {
    std::vector<Job> jobs;
    for (int task = 0; task < 10'000; ++task) {
      jobs.push_back(own_job(fmt::format("7_{}", task), JobState::Failed));
      jobs.back().nodes = task % 3 == 0 ? "gpu-a1" : "fat2";
    }
    std::map<std::string, ErrorLine> errors;
    for (const Job* job : sample_failed_jobs(jobs, 200)) {
      errors[job->id].text = job->nodes + repeat("!", task_indices(*job).at(0) % columns);
    }
    CHECK(count_of(group_failures(jobs, errors)) == columns + 1);
  }
}

TEST_CASE("A second try asks for twice as much, but no more than the partition gives") {
  const Snapshot snapshot =
      snapshot_of({{slurm::kNodes, node_line("n1")},
                   {slurm::kPartitions, "PartitionName=gpu MaxTime=03:00:00 State=UP\n"}});
  const auto after = [&](JobState state, int64_t memory, seconds limit) {
    Job job = own_job("7", state);
    job.resources = {{resource::kMemory, memory}};
    job.limit = limit;
    return larger_request({{.jobs = {&job}}}, snapshot);
  };
  CHECK(after(JobState::OutOfMemory, 4000, 1h).memory == 8000);
  CHECK(after(JobState::OutOfMemory, 12'000, 1h).memory == 16'000);
  CHECK(after(JobState::OutOfMemory, 16'000, 1h).is_at_most_memory);
  CHECK(after(JobState::TimedOut, 4000, 1h).time == seconds(2h));
  CHECK(after(JobState::TimedOut, 4000, 2h).time == seconds(3h));
  CHECK(after(JobState::TimedOut, 4000, 3h).is_at_most_time);
  CHECK_FALSE(after(JobState::Failed, 4000, 1h).memory);
}

}  // namespace cs
