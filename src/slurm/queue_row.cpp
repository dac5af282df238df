#include "queue_row.h"

#include <algorithm>
#include <array>
#include <iterator>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "fields.h"
#include "job_fields.h"

namespace cs::slurm {

namespace {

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

QueueRow split_queue_row(std::string_view line) {
  QueueRow row;
  for (const QueueColumn& column : kQueueColumns) {
    row.*column.field = take_until(line, '|');
  }
  return row;
}

Job job_with_resources(const QueueRow& row) {
  Job job{.resources = read_tres(row.allocated)};
  complete_gpu_count(job, {.per_job = row.gres_per_job,
                           .per_node = row.gres_per_node,
                           .per_task = row.gres_per_task,
                           .nodes = job.amount(resource::kNode).value_or(1),
                           .tasks = parse_count(row.task_count).value_or(1)});
  return job;
}

bool is_whole_row(std::string_view line) {
  return std::ranges::count(line, '|') + 1 >= std::ssize(kQueueColumns);
}

}  // namespace cs::slurm
