#include "queue.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <unordered_map>
#include <utility>

#include "cluster_status/model/node.h"
#include "cluster_status/model/queue.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "fields.h"
#include "hidden_plans.h"
#include "job_fields.h"
#include "wait_reasons.h"

namespace cs::slurm {
namespace {

struct QueueRow {
  std::string_view partitions;
  std::string_view state;
  std::string_view user;
  std::string_view id;
  std::string_view submit;
  std::string_view start;
  std::string_view account;
  std::string_view qos;
  std::string_view reservation;
  std::string_view priority;
  std::string_view limit;
  std::string_view planned_nodes;
  std::string_view nodes;
  std::string_view end;
  std::string_view cpus;
  std::string_view task_count;
  std::string_view allocated;
  std::string_view gres_per_node;
  std::string_view gres_per_job;
  std::string_view gres_per_task;
  std::string_view reason;
};

struct QueueColumn {
  /// For -O, and for -o.
  std::string_view name;
  std::string_view letter;
  std::string_view QueueRow::*field;
};

// The first seven are released, as the form of a mock's file. The reason is free text, so it is
// last.
constexpr auto kQueueColumns = std::to_array<QueueColumn>({
    {"Partition", "%P", &QueueRow::partitions},
    {"State", "%T", &QueueRow::state},
    {"UserName", "%u", &QueueRow::user},
    {"JobArrayID", "%i", &QueueRow::id},
    {"SubmitTime", "%V", &QueueRow::submit},
    {"StartTime", "%S", &QueueRow::start},
    {"Account", "%a", &QueueRow::account},
    {"QOS", "%q", &QueueRow::qos},
    {"Reservation", "%v", &QueueRow::reservation},
    {"PriorityLong", "%Q", &QueueRow::priority},
    {"TimeLimit", "%l", &QueueRow::limit},
    {"SchedNodes", "%Y", &QueueRow::planned_nodes},
    {"NodeList", "%N", &QueueRow::nodes},
    {"EndTime", "%e", &QueueRow::end},
    {"NumCPUs", "%C", &QueueRow::cpus},
    {"NumTasks", "", &QueueRow::task_count},
    {"tres-alloc", "", &QueueRow::allocated},
    {"tres-per-node", "%b", &QueueRow::gres_per_node},
    {"tres-per-job", "", &QueueRow::gres_per_job},
    {"tres-per-task", "", &QueueRow::gres_per_task},
    {"Reason", "%r", &QueueRow::reason},
});

QueueRow split_queue_row(std::string_view line) {
  QueueRow row;
  for (const QueueColumn& column : kQueueColumns) {
    row.*column.field = take_until(line, '|');
  }
  return row;
}

bool is_whole_row(std::string_view line) {
  return std::ranges::count(line, '|') + 1 >= std::ssize(kQueueColumns);
}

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

// The one type that the lists name, if any.
std::string_view gpu_type_in(std::initializer_list<std::string_view> lists) {
  std::string_view type;
  for (std::string_view list : lists) {
    while (!list.empty()) {
      const Gres gres = read_gres(take_list_item(list));
      if (!gres.is_gpu() || gres.type.empty()) continue;
      if (!type.empty() && type != gres.type) return {};
      type = gres.type;
    }
  }
  return type;
}

/// Fills the snapshot's `queue`, and the nodes' lists of it.
class QueueBuilder {
 public:
  explicit QueueBuilder(Snapshot& snapshot) : snapshot_(snapshot), queue_(snapshot.queue) {
    for (Node& node : snapshot.nodes) {
      nodes_.emplace(node.name, &node);
    }
  }

  Standing add_waiting(const QueueRow& row) {
    // A start without nodes is no plan: a job that a limit holds has one too.
    const std::string_view planned_nodes = unless_null(row.planned_nodes);
    const auto start =
        planned_nodes.empty() ? std::nullopt : read_time(row.start, snapshot_.utc_offset);
    const Standing standing = standing_of(cause_of(row.reason), start.has_value());
    if (standing == Standing::Ineligible) return standing;

    queue_.waiting.push_back({.origin = origin_of(row),
                              .priority = parse_int(row.priority).value_or(0),
                              .standing = standing,
                              .holds_up_partitions = standing == Standing::Competing &&
                                                     !row.reason.starts_with("ReqNodeNotAvail")});
    if (start) {
      const sys_seconds end =
          std::max(*start, snapshot_.now) + parse_clock(row.limit).value_or(kEndlessJob);
      add_to_nodes(expand_hosts(planned_nodes), &Node::plans, queue_.plans.size());
      queue_.plans.push_back({.job = queue_.waiting.size() - 1,
                              .start = *start,
                              .end = snapshot_.site.backfill.round_down(end)});
    }
    return standing;
  }

  void add_running(const QueueRow& row) {
    Job job{.start = read_time(row.start, snapshot_.utc_offset),
            .resources = read_tres(row.allocated),
            .nodes = std::string(row.nodes)};
    // Without a limit, the end is a year off.
    if (parse_clock(row.limit)) {
      job.end = read_time(row.end, snapshot_.utc_offset);
    }
    job.resources.emplace(resource::kCpu, parse_count(row.cpus).value_or(0));
    complete_gpu_count(job, {.per_job = row.gres_per_job,
                             .per_node = row.gres_per_node,
                             .per_task = row.gres_per_task,
                             .nodes = job.amount(resource::kNode).value_or(1),
                             .tasks = parse_count(row.task_count).value_or(1)});
    add_running(
        row, job,
        gpu_type_in({row.allocated, row.gres_per_node, row.gres_per_job, row.gres_per_task}));
  }

  /// `row` need only tell whose job it is.
  void add_running(const QueueRow& row, const Job& job, std::string_view gpu_type) {
    const std::vector<std::string> names = expand_hosts(job.nodes);
    if (names.empty()) return;
    add_to_nodes(names, &Node::running, queue_.running.size());
    queue_.running.push_back({.origin = origin_of(row),
                              .start = job.start.value_or(snapshot_.now),
                              .end = job.end,
                              .nodes = count_of(names),
                              .cpus = job.amount(resource::kCpu).value_or(0),
                              .memory = job.amount(resource::kMemory).value_or(0),
                              .gpus = job.amount(resource::kGpu).value_or(0),
                              .gpu_type = std::string(gpu_type)});
  }

 private:
  // Most rows have the reason of the row before.
  WaitCause cause_of(std::string_view reason) {
    if (reason != last_reason_) {
      last_reason_ = reason;
      last_cause_ = wait_cause_of(JobState::Pending, reason);
    }
    return last_cause_;
  }

  size_t origin_of(const QueueRow& row) {
    key_.clear();
    for (const std::string_view part :
         {row.partitions, row.user, row.account, row.qos, row.reservation}) {
      key_.append(part).push_back('|');
    }
    const auto [entry, is_new] = origins_.try_emplace(key_, queue_.origins.size());
    if (!is_new) return entry->second;

    JobOrigin origin{.user = std::string(row.user),
                     .account = std::string(unless_null(row.account)),
                     .qos = std::string(unless_null(row.qos)),
                     .reservation = std::string(unless_null(row.reservation))};
    for (const std::string_view name : split(row.partitions, ',')) {
      if (const Partition* partition = find_by_name(snapshot_.partitions, name)) {
        origin.partitions.push_back(snapshot_.index_of(*partition));
      }
    }
    queue_.origins.push_back(std::move(origin));
    return entry->second;
  }

  void add_to_nodes(const std::vector<std::string>& names, std::vector<size_t> Node::*list,
                    size_t index) {
    for (const std::string& name : names) {
      if (const auto found = nodes_.find(name); found != nodes_.end()) {
        (found->second->*list).push_back(index);
      }
    }
  }

  Snapshot& snapshot_;
  Queue& queue_;
  std::unordered_map<std::string_view, Node*> nodes_;
  std::unordered_map<std::string, size_t> origins_;
  std::string key_;
  std::string_view last_reason_;
  WaitCause last_cause_ = WaitCause::Unknown;
};

void read_whole_rows(std::string_view text, OwnJobSource own_jobs, Snapshot& snapshot) {
  snapshot.queue.plans_known = !snapshot.site.hides_jobs;
  snapshot.queue.running_known = !snapshot.site.hides_jobs;
  for (Partition& partition : snapshot.partitions) {
    partition.competing = 0;
  }

  QueueBuilder builder(snapshot);
  while (!text.empty()) {
    const QueueRow row = split_queue_row(take_line(text));
    TaskCounts tasks{.all = count_tasks(row.id)};
    if (row.state == "PENDING") {
      tasks.competing = competing_tasks(row.id, builder.add_waiting(row));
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

std::string queue_format() { return join(queue_columns(), ":|,") + ":"; }

std::string old_queue_format() {
  std::string format;
  for (const QueueColumn& column : kQueueColumns) {
    format.append(column.letter).push_back('|');
  }
  format.pop_back();
  return format;
}

std::vector<std::string> queue_columns() { return names_of(kQueueColumns); }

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
    add_to_partitions(snapshot, job.partition, job.state_text,
                      {.all = job.tasks, .own = job.tasks, .competing = competing});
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
    jobs.push_back(std::move(*job));
  }
  return jobs;
}

}  // namespace cs::slurm
