#include "queue.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <utility>

#include "cluster_status/model/queue.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "fields.h"
#include "hidden_plans.h"
#include "job_fields.h"
#include "queue_builder.h"
#include "queue_row.h"
#include "wait_reasons.h"

namespace cs::slurm {
namespace {

struct TaskCounts {
  int64_t all = 0;
  int64_t own = 0;
  int64_t competing = 0;
};

void add_to_partitions(Snapshot& snapshot, std::string_view partitions, std::string_view state,
                       TaskCounts tasks) {
  while (!partitions.empty()) {
    Partition* partition = find_by_name(snapshot.partitions, take_until(partitions, ','));
    if (partition == nullptr) continue;
    if (state == "RUNNING") {
      partition->running += tasks.all;
    } else if (state == "PENDING") {
      partition->pending += tasks.all;
      if (partition->competing) {
        *partition->competing += tasks.competing;
      }
    }
    partition->mine += tasks.own;
  }
}

// Takes the rows that start with `head`, which is "PARTITIONS|STATE|". It is flattened because
// it runs for every job of the cluster.
[[gnu::flatten]] TaskCounts take_run_of_rows(std::string_view& text, std::string_view head,
                                             std::string_view user) {
  TaskCounts tasks;
  while (consume_prefix(text, head)) {
    const std::string_view rest = take_line(text);
    const int64_t count = contains(rest, '[') ? count_tasks(rest) : 1;
    const bool is_own =
        rest.starts_with(user) && (rest.size() == user.size() || rest[user.size()] == '|');
    tasks.all += count;
    if (is_own) {
      tasks.own += count;
    }
  }
  return tasks;
}

// There may be half a million rows. They come sorted, so each run of rows with the same partitions
// and state is added at once.
void count_short_rows(std::string_view text, OwnJobSource own_jobs, Snapshot& snapshot) {
  while (!text.empty()) {
    const std::string_view line = before(text, '\n');
    const size_t second_bar = line.find('|', line.find('|') + 1);
    if (second_bar == std::string_view::npos) {
      take_line(text);
      continue;
    }
    std::string_view head = line.substr(0, second_bar + 1);
    TaskCounts tasks = take_run_of_rows(text, head, snapshot.user);
    if (own_jobs == OwnJobSource::Snapshot) {
      tasks = {.all = tasks.all - tasks.own};
    }
    const std::string_view partitions = take_until(head, '|');
    add_to_partitions(snapshot, partitions, before(head, '|'), tasks);
  }
}

// No more of an array's tasks compete than its throttle lets run.
int64_t competing_tasks(std::string_view id, Standing standing) {
  if (standing != Standing::Competing) return 0;
  const int64_t tasks = count_tasks(id);
  const auto throttle =
      contains(id, '%') ? parse_count(before(after_last(id, '%'), ']')) : std::nullopt;
  return std::min(tasks, throttle.value_or(tasks));
}

void add_request_and_fate(Job& job, const QueueRow& row, seconds utc_offset) {
  Job asked = job_with_resources(row);
  job.resources = std::move(asked.resources);
  job.gpu_type = std::move(asked.gpu_type);
  job.qos = unless_null(row.qos);
  job.nodes = unless_null(row.nodes);
  job.limit = parse_clock(row.limit);
  job.was_deferred = !unless_null(row.reservation).empty();
  if (job.state == JobState::Pending) {
    job.cause = wait_cause_of(job.state, row.reason);
    job.competing_tasks = competing_tasks(
        row.id, standing_of(job.cause, job.start && !unless_null(row.planned_nodes).empty()));
  } else if (holds_resources(job.state)) {
    job.end = read_time(row.end, utc_offset);
  }
}

void read_whole_rows(std::string_view text, OwnJobSource own_jobs, Snapshot& snapshot) {
  const bool has_every_job =
      !snapshot.site.hides_jobs && after_last(trim(text), '\n') != kRowsAreWithheld;
  snapshot.queue.plans_known = has_every_job;
  snapshot.queue.running_known = has_every_job;
  for (Partition& partition : snapshot.partitions) {
    partition.competing = 0;
  }

  QueueBuilder builder(snapshot);
  while (!text.empty()) {
    const QueueRow row = split_queue_row(take_line(text));
    TaskCounts tasks{.all = count_tasks(row.id)};
    if (row.state == "PENDING") {
      tasks.competing = competing_tasks(row.id, builder.add_waiting(row));
      // A row that is cut short has no columns to say what it asks for.
      if (tasks.competing > 0 && !row.reason.empty()) {
        builder.add_demand(row, tasks.competing);
      }
    } else if (row.state == "RUNNING" || row.state == "CONFIGURING") {
      builder.add_running(row);
    }

    if (row.user == snapshot.user) {
      if (own_jobs == OwnJobSource::Snapshot) continue;
      tasks.own = tasks.all;
    }
    add_to_partitions(snapshot, row.partitions, row.state, tasks);
  }
  add_hidden_plans(snapshot);
}

}  // namespace

void read_whole_queue(std::string_view text, OwnJobSource own_jobs, Snapshot& snapshot) {
  if (is_whole_row(before(trim(text), '\n'))) {
    read_whole_rows(text, own_jobs, snapshot);
  } else {
    count_short_rows(text, own_jobs, snapshot);
  }

  if (own_jobs == OwnJobSource::Queue) return;
  for (const Job& job : snapshot.jobs) {
    // By Slurm's own word, so that a job counts the same for its owner as for everyone else.
    if (is_over(job.state)) continue;
    const int64_t competing = competing_tasks(job.id, standing_of(job.cause, /*has_plan=*/false));
    const int64_t tasks = job.tasks + job.folded_alike;
    add_to_partitions(
        snapshot, job.partition, job.state_text,
        {.all = tasks, .own = tasks, .competing = competing * (1 + job.folded_alike)});
  }
}

void read_mock_plans(std::string_view plans, std::string_view queue, Snapshot& snapshot) {
  std::unordered_map<std::string_view, QueueRow> rows_by_id;
  for (const std::string_view line : split_lines(queue)) {
    const QueueRow row = split_queue_row(line);
    rows_by_id.emplace(row.id, row);
  }

  snapshot.queue.plans_known = !snapshot.site.hides_jobs;
  QueueBuilder builder(snapshot);
  for (std::string_view line : split_lines(plans)) {
    const std::string_view partitions = take_until(line, '|');
    if (take_until(line, '|') != "PENDING") continue;
    QueueRow row = rows_by_id[take_until(line, '|')];
    row.partitions = partitions;
    for (const auto field : {&QueueRow::priority, &QueueRow::start, &QueueRow::limit,
                             &QueueRow::planned_nodes, &QueueRow::reason}) {
      row.*field = take_until(line, '|');
    }
    builder.add_waiting(row);
  }
}

void take_running_jobs_from_detail(Snapshot& snapshot) {
  snapshot.queue.running_known = !snapshot.site.hides_jobs;
  QueueBuilder builder(snapshot);
  for (const Job& job : snapshot.all_jobs) {
    if (!is_one_of(job.state, {JobState::Running, JobState::Configuring})) continue;
    builder.add_running(
        {.partitions = job.partition, .user = job.user, .account = job.account, .qos = job.qos},
        job, "");
  }
}

std::vector<Job> read_queue(std::string_view text, seconds utc_offset) {
  std::vector<Job> jobs;
  while (!text.empty()) {
    const QueueRow row = split_queue_row(take_line(text));
    auto job = identify_job(row.id, row.state);
    if (!job) continue;
    job->partition = row.partitions;
    job->user = row.user;
    job->submit = read_time(row.submit, utc_offset);
    job->start = read_time(row.start, utc_offset);
    job->account = unless_null(row.account);
    if (!row.reason.empty()) {
      add_request_and_fate(*job, row, utc_offset);
    }
    jobs.push_back(std::move(*job));
  }
  return jobs;
}

}  // namespace cs::slurm
