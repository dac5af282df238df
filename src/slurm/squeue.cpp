#include "squeue.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "fields.h"
#include "job_fields.h"
#include "sections.h"
#include "wait_reasons.h"

namespace cs::slurm {
namespace {

struct SqueueRow {
  std::string_view id;
  std::string_view number;
  std::string_view state;
  std::string_view node_count;
  std::string_view task_count;
  std::string_view allocated;
  std::string_view gres_per_node;
  std::string_view gres_per_job;
  std::string_view gres_per_task;
  std::string_view partition;
  std::string_view user;
  std::string_view group;
  std::string_view account;
  std::string_view qos;
  std::string_view elapsed;
  std::string_view limit;
  std::string_view nodes;
  std::string_view cpus;
  std::string_view submit;
  std::string_view start;
  std::string_view end;
  std::string_view reason;
  std::string_view dependency;
  std::string_view exit_code;
  std::string_view output;
  std::string_view work_dir;
  std::string_view command;
  std::string_view name;
};

struct SqueueColumn {
  /// For -O, and for -o.
  std::string_view name;
  std::string_view letter;
  std::string_view SqueueRow::*field;
};

// remote/job_probe.sh reads the first nine. The job's name comes last, since it may hold anything.
constexpr auto kColumns = std::to_array<SqueueColumn>({
    {"JobArrayID", "%i", &SqueueRow::id},
    {"JobID", "%A", &SqueueRow::number},
    {"State", "%T", &SqueueRow::state},
    {"NumNodes", "%D", &SqueueRow::node_count},
    {"NumTasks", "", &SqueueRow::task_count},
    {"tres-alloc", "", &SqueueRow::allocated},
    {"tres-per-node", "%b", &SqueueRow::gres_per_node},
    {"tres-per-job", "", &SqueueRow::gres_per_job},
    {"tres-per-task", "", &SqueueRow::gres_per_task},
    {"Partition", "%P", &SqueueRow::partition},
    {"UserName", "%u", &SqueueRow::user},
    {"GroupName", "%g", &SqueueRow::group},
    {"Account", "%a", &SqueueRow::account},
    {"QOS", "%q", &SqueueRow::qos},
    {"TimeUsed", "%M", &SqueueRow::elapsed},
    {"TimeLimit", "%l", &SqueueRow::limit},
    {"NodeList", "%N", &SqueueRow::nodes},
    {"NumCPUs", "%C", &SqueueRow::cpus},
    {"SubmitTime", "%V", &SqueueRow::submit},
    {"StartTime", "%S", &SqueueRow::start},
    {"EndTime", "%e", &SqueueRow::end},
    {"Reason", "%r", &SqueueRow::reason},
    {"Dependency", "%E", &SqueueRow::dependency},
    {"exit_code", "", &SqueueRow::exit_code},
    {"StdOut", "", &SqueueRow::output},
    {"WorkDir", "%Z", &SqueueRow::work_dir},
    {"Command", "%o", &SqueueRow::command},
    {"Name", "%j", &SqueueRow::name},
});

// These follow StdOut in its cell, so that saved captures without them keep their columns.
constexpr std::array kColumnsAfterOutput{"StdErr", "BatchFlag", "RestartCnt"};
constexpr char kInnerSeparator = '\x1d';

char separator_after(const SqueueColumn& column) {
  return &column == &kColumns.back() ? kRecordSeparator : kFieldSeparator;
}

// The cells are as squeue wrote them.
SqueueRow cells_of(std::string_view record) {
  SqueueRow row;
  for (const SqueueColumn& column : kColumns) {
    row.*column.field =
        column.field == &SqueueRow::name ? record : take_until(record, kFieldSeparator);
  }
  return row;
}

SqueueRow split_squeue_row(std::string_view record) {
  SqueueRow row = cells_of(record);
  for (const SqueueColumn& column : kColumns) {
    if (column.field != &SqueueRow::name) {
      row.*column.field = unless_null(trim(row.*column.field));
    }
  }
  return row;
}

void set_resources(Job& job, const SqueueRow& row) {
  job.resources = read_tres(row.allocated);
  // A waiting job may have a range of nodes, such as "2-4".
  const int64_t nodes = parse_count(before(row.node_count, '-')).value_or(1);
  job.resources.emplace(resource::kNode, nodes);
  if (const auto cpus = parse_count(row.cpus)) {
    job.resources.emplace(resource::kCpu, *cpus);
  }
  complete_gpu_count(job, {.per_job = row.gres_per_job,
                           .per_node = row.gres_per_node,
                           .per_task = row.gres_per_task,
                           .nodes = nodes,
                           .tasks = parse_count(row.task_count).value_or(1)});
}

void set_output_and_restarts(Job& job, std::string_view cell) {
  job.output.is_withheld = cell.starts_with(kInnerSeparator) && job.work_dir.empty();
  job.output.is_certain = !cell.empty() && !job.output.is_withheld;
  // For a job that names no file, squeue makes one up, which is wrong for an array.
  const std::string made_up = fmt::format("{}/slurm-{}.out", job.work_dir, job.number);
  const auto take_file = [&] {
    const std::string_view file = unless_null(take_until(cell, kInnerSeparator));
    return file == made_up ? std::string_view() : file;
  };
  job.output.out = take_file();
  if (const std::string_view errors = take_file(); errors != job.output.out) {
    job.output.errors = errors;
  }
  job.output.is_terminal = take_until(cell, kInnerSeparator) == "0";
  job.restarts = parse_count(cell).value_or(0);
}

std::optional<Job> read_squeue_job(const SqueueRow& row, seconds utc_offset) {
  auto job = identify_job(row.id, row.state);
  if (!job) return std::nullopt;
  job->number = row.number;
  job->name = row.name;
  job->partition = row.partition;
  job->user = row.user;
  job->group = row.group;
  job->account = row.account;
  job->qos = row.qos;
  job->nodes = row.nodes;
  job->gres_text = first_non_empty({row.gres_per_node, "N/A"});
  job->submit = read_time(row.submit, utc_offset);
  job->start = read_time(row.start, utc_offset);
  job->end = read_time(row.end, utc_offset);

  job->work_dir = row.work_dir;
  job->command = row.command;
  job->reason_text = row.reason;
  job->cause = wait_cause_of(job->state, row.reason);
  set_dependencies(*job, row.dependency);
  set_output_and_restarts(*job, row.output);
  set_elapsed_and_limit(*job, row.elapsed, row.limit);
  set_exit(*job, row.exit_code);
  set_resources(*job, row);
  return job;
}

constexpr size_t kMockJobFields = 7;

// The name may hold bars, so the fields after it are counted from the end.
std::optional<Job> read_mock_job(const std::vector<std::string_view>& fields) {
  auto job = identify_job(fields[0], "RUNNING");
  if (!job) return std::nullopt;
  const size_t partition_at = fields.size() - 5;
  job->name = text_from_to(fields[1], fields[partition_at - 1]);
  job->partition = fields[partition_at];
  set_elapsed_and_limit(*job, fields[partition_at + 1], fields[partition_at + 2]);
  job->nodes = fields[partition_at + 3];
  job->gres_text = fields[partition_at + 4];
  if (const auto gpus = count_gpus(job->gres_text)) {
    job->resources[resource::kGpu] = *gpus * count_of(expand_hosts(job->nodes));
  }
  return job;
}

}  // namespace

std::vector<std::string> own_jobs_columns() { return names_of(kColumns); }

std::string own_jobs_format() {
  std::vector<std::string> items;
  items.reserve(kColumns.size());
  for (const SqueueColumn& column : kColumns) {
    std::string item(column.name);
    if (column.field == &SqueueRow::output) {
      for (const char* name : kColumnsAfterOutput) {
        item += fmt::format(":{},{}", kInnerSeparator, name);
      }
    }
    items.push_back(fmt::format("{}:{}", item, separator_after(column)));
  }
  return join(items, ",");
}

std::string old_own_jobs_format() {
  std::string format;
  for (const SqueueColumn& column : kColumns) {
    format += column.letter;
    format += separator_after(column);
  }
  return format;
}

std::string everyones_jobs_format(std::string_view token) {
  std::string format = own_jobs_format();
  format.pop_back();
  return fmt::format("UserID:{},{}{}", kFieldSeparator, format, token);
}

std::string_view partitions_in_record(std::string_view record) {
  return trim(cells_of(record).partition);
}

std::string without_paths(std::string_view record) {
  const SqueueRow row = cells_of(record);
  std::string_view cell = row.output;
  take_until(cell, kInnerSeparator);
  take_until(cell, kInnerSeparator);
  const int64_t is_batch = parse_count(take_until(cell, kInnerSeparator)).value_or(1);

  // A name may be a program's path.
  std::string name(after_last(after_last(row.name, kFieldSeparator), '/'));
  std::ranges::replace_if(
      name, [](char c) { return c >= '\0' && c < ' '; }, ' ');
  const std::string output =
      fmt::format("{0}{0}{1}{0}{2}", kInnerSeparator, is_batch, parse_count(cell).value_or(0));
  return fmt::format("{1}{0}{2}{0}{0}{0}{3}{4}", kFieldSeparator,
                     trim(text_from_to(row.id, row.exit_code)), output, name, kRecordSeparator);
}

std::vector<Job> read_own_jobs(std::string_view text, seconds utc_offset) {
  std::vector<Job> jobs;
  while (!text.empty()) {
    const SqueueRow row = split_squeue_row(take_until(text, kRecordSeparator));
    if (auto job = read_squeue_job(row, utc_offset)) {
      jobs.push_back(std::move(*job));
    }
  }
  return jobs;
}

void outline_own_jobs(std::string_view text, const OutlineReceiver& receive) {
  while (!text.empty()) {
    const std::string_view from_here = text;
    const SqueueRow row = cells_of(take_until(text, kRecordSeparator));
    const std::string_view restarts =
        contains(row.output, kInnerSeparator) ? after_last(row.output, kInnerSeparator) : "";
    receive({.record = from_here.substr(0, from_here.size() - text.size()),
             .id = trim(row.id),
             .name = row.name,
             .end = trim(row.end),
             .elapsed = trim(row.elapsed),
             .likeness = likeness_of({text_from_to(row.state, row.qos), row.cpus,
                                      text_from_to(row.reason, row.exit_code), restarts,
                                      row.nodes.substr(0, 1)})});
  }
}

std::vector<Job> read_mock_jobs(std::string_view text) {
  constexpr size_t kLongestRecord = 4096;
  std::vector<Job> jobs;
  // A name may hold line breaks, so a record runs on until it has all its fields.
  std::string record;
  for (const std::string_view line : split_lines(text)) {
    const bool starts_record = contains(line, '|') && is_job_id(before(line, '|'));
    if (record.empty() && !starts_record) continue;
    const bool is_whole_record = starts_record && split(line, '|').size() >= kMockJobFields;
    if (is_whole_record || record.size() > kLongestRecord) {
      record.clear();
    }
    if (!record.empty()) {
      record += '\n';
    }
    record += line;

    const auto fields = split(record, '|');
    if (fields.size() < kMockJobFields) continue;
    if (auto job = read_mock_job(fields)) {
      jobs.push_back(std::move(*job));
    }
    record.clear();
  }
  return jobs;
}

}  // namespace cs::slurm
