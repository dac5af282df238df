#include "queued_job.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "cluster_status/model/availability.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "fields.h"
#include "job_fields.h"

namespace cs::slurm {
namespace {

struct PriorityColumn {
  std::string_view letter;
  std::string_view name;
};

// After the id and the sum.
constexpr auto kPriorityColumns = std::to_array<PriorityColumn>({
    {"%F", "fair-share"},
    {"%A", "age"},
    {"%Q", "QOS"},
    {"%P", "partition"},
    {"%J", "size"},
    {"%T", "resources"},
    {"%B", "account"},
    {"%S", "site"},
    {"%N", "nice"},
});

// The resources' part comes as "cpu=12,gres/gpu=300".
int64_t read_priority_part(std::string_view cell) {
  int64_t sum = 0;
  for (const std::string_view item : split(cell, ',')) {
    sum += std::llround(
        std::clamp(parse_double(trim(after_last(item, '='))).value_or(0), -1e10, 1e10));
  }
  return sum;
}

// "gres:gpu:8", or "gres/gpu=8".
std::optional<int64_t> amount_for_each_gpu(std::string_view text) {
  return parse_count(after_last(after_last(text, ':'), '='));
}

void read_queued_gpus(const Record& record, Request& request) {
  const auto read = [&](std::string_view key, std::optional<int64_t> Request::*count) {
    for (const Gres& gres : read_gres_list(record[key])) {
      if (gres.is_gpu()) {
        request.*count = gres.count;
        request.gpu_type = first_non_empty({gres.type, request.gpu_type});
      } else if (count == &Request::gpus_per_node) {
        request.extras[std::string(gres.name)] = gres.count;
      }
    }
  };
  read("TresPerNode", &Request::gpus_per_node);
  read("TresPerJob", &Request::gpus);
  read("TresPerTask", &Request::gpus_per_task);
}

void read_queued_counts(const Record& record, Request& request) {
  const auto above = [](std::optional<int64_t> count, int64_t least) {
    return count > least ? count : std::nullopt;
  };
  std::string_view nodes = record["NumNodes"];
  const bool is_range = contains(nodes, '-');
  request.min_nodes = above(parse_count(take_until(nodes, '-')), is_range ? 0 : 1);
  request.max_nodes = parse_count(nodes);
  request.tasks = above(parse_count(record["NumTasks"]),
                        request.gpus_per_task ? 0 : request.min_nodes.value_or(1));
  request.tasks_per_node = above(parse_count(before(record["NtasksPerN:B:S:C"], ':')), 0);
  request.cpus_per_task = above(parse_count(record["CPUs/Task"]), 1);
  request.min_cpus_per_node = above(parse_count(record["MinCPUsNode"]), 1);
}

// The record has its partition's defaults as if the job had asked for them, and another partition
// would give it others.
void read_queued_sizes(const Record& record, const JobDefaults& defaults, Request& request) {
  const auto unless = [](std::optional<int64_t> value, std::optional<int64_t> usual) {
    return value == usual ? std::nullopt : value;
  };
  request.cpus_per_gpu = unless(amount_for_each_gpu(record["CpusPerTres"]), defaults.cpus_per_gpu);
  request.mem_per_gpu = unless(amount_for_each_gpu(record["MemPerTres"]), defaults.mem_per_gpu);
  if (request.mem_per_gpu) return;
  request.mem_per_cpu = unless(parse_mebibytes(record["MinMemoryCPU"]), defaults.mem_per_cpu);
  request.mem = unless(parse_mebibytes(record["MinMemoryNode"]), defaults.mem_per_node);
}

}  // namespace

std::optional<Request> read_queued_request(std::string_view text, const Job& job,
                                           const Snapshot& snapshot) {
  // The job's name comes before these, and may hold anything.
  const Record record(
      text.substr(std::min(text.size(), text.rfind(" Priority=", text.rfind(" NumNodes=")))));
  const std::vector<std::string> partitions = split_list(record["Partition"]);
  const Partition* partition =
      partitions.empty() ? nullptr : find_by_name(snapshot.partitions, partitions.front());
  if (partition == nullptr || record["JobState"] != "PENDING" || !record["Licenses"].empty() ||
      record["Contiguous"] == "1") {
    return std::nullopt;
  }

  Request request{
      .time = parse_clock(record["TimeLimit"]).value_or(kUnlimited),
      .partitions = partitions,
      .excluded_nodes = expand_hosts(record["ExcNodeList"]),
      .required_nodes = expand_hosts(record["ReqNodeList"]),
      .constraint = std::string(record["Features"]),
      .account = job.account,
      .qos = job.qos,
      .reservation = std::string(record["Reservation"]),
      .whole_nodes = record["OverSubscribe"] == "NO" || record["Exclusive"] == "NODE",
      .one_user_per_node = record["OverSubscribe"] == "USER" || record["Exclusive"] == "USER",
      .queued = QueuedJob{.number = leading_number_of(job.id),
                          .priority = parse_int(record["Priority"]).value_or(0),
                          .partition = snapshot.index_of(*partition)}};
  read_queued_gpus(record, request);
  read_queued_counts(record, request);
  read_queued_sizes(record, defaults_for(snapshot, *partition), request);
  return request;
}

std::vector<std::string> sprio_command(const std::vector<int64_t>& numbers) {
  std::string format = "%i|%Y";
  for (const PriorityColumn& column : kPriorityColumns) {
    format.append("|").append(column.letter);
  }
  std::vector<std::string> ids;
  ids.reserve(numbers.size());
  for (const int64_t number : numbers) {
    ids.push_back(std::to_string(number));
  }
  return {"sprio", "-h", "-o", format, "--jobs=" + join(ids, ",")};
}

std::vector<scheduler::JobPriority> read_sprio(std::string_view text) {
  std::vector<scheduler::JobPriority> jobs;
  for (std::string_view line : split_lines(text)) {
    const auto number = parse_count(trim(take_until(line, '|')));
    const auto total = parse_int(trim(take_until(line, '|')));
    // A job has a row for each of its partitions.
    if (!number || !total || std::ranges::count(jobs, *number, &scheduler::JobPriority::number) > 0)
      continue;
    scheduler::JobPriority& job =
        jobs.emplace_back(scheduler::JobPriority{.number = *number, .total = *total});
    for (const PriorityColumn& column : kPriorityColumns) {
      const int64_t part = read_priority_part(take_until(line, '|'));
      job.parts.push_back({.name = column.name, .value = column.name == "nice" ? -part : part});
    }
  }
  return jobs;
}

std::string update_line(const Job& job, const JobChange& change) {
  // An array's own id would also reach the tasks that run.
  std::vector<std::string> words{"scontrol", "update", "job=" + without_throttle(job.id)};
  if (!change.partition.empty()) {
    words.push_back("Partition=" + change.partition);
  }
  if (const auto time = change.time_limit) {
    words.push_back("TimeLimit=" + format_clock_with_hours(*time));
  }
  return shell_line(words);
}

}  // namespace cs::slurm
