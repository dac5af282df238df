#include "queue_builder.h"

#include <algorithm>
#include <initializer_list>
#include <optional>

#include "cluster_status/model/resources.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "fields.h"
#include "job_fields.h"
#include "wait_reasons.h"

namespace cs::slurm {

namespace {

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

std::string_view gpu_type_of(const QueueRow& row) {
  return gpu_type_in({row.allocated, row.gres_per_node, row.gres_per_job, row.gres_per_task});
}

}  // namespace

QueueBuilder::QueueBuilder(Snapshot& snapshot) : snapshot_(snapshot), queue_(snapshot.queue) {
  for (Node& node : snapshot.nodes) {
    nodes_.emplace(node.name, &node);
  }
}

Standing QueueBuilder::add_waiting(const QueueRow& row) {
  // A start without nodes is no plan: a job that a limit holds has one too.
  const std::string_view planned_nodes = unless_null(row.planned_nodes);
  const auto start =
      planned_nodes.empty() ? std::nullopt : read_time(row.start, snapshot_.utc_offset);
  const Standing standing = standing_of(cause_of(row.reason), start.has_value());
  if (standing == Standing::Ineligible) return standing;

  queue_.waiting.push_back({.number = leading_number_of(row.id),
                            .origin = origin_of(row),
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

void QueueBuilder::add_demand(const QueueRow& row, int64_t tasks) {
  // Most rows ask for what the row before did.
  const std::string_view request = text_from_to(row.task_count, row.gres_per_task);
  if (request != last_request_) {
    last_request_ = request;
    last_gpus_ =
        contains(request, "gpu") ? job_with_resources(row).amount(resource::kGpu).value_or(0) : 0;
    last_gpu_type_ = last_gpus_ > 0 ? gpu_type_of(row) : "";
  }
  WaitingJob& job = queue_.waiting.back();
  job.tasks = tasks;
  job.gpus = last_gpus_;
  if (last_gpus_ == 0) return;

  const size_t origin = job.origin;
  const auto [place, is_new] =
      demand_places_.try_emplace({origin, last_gpu_type_}, queue_.demand.size());
  if (is_new) {
    queue_.demand.push_back({.origin = origin, .gpu_type = std::string(last_gpu_type_)});
  }
  job.demand = place->second;
  int64_t& gpus = queue_.demand[place->second].gpus;
  gpus = std::min(kLargestCount, gpus + tasks * last_gpus_);
}

void QueueBuilder::add_running(const QueueRow& row) {
  Job job = job_with_resources(row);
  job.start = read_time(row.start, snapshot_.utc_offset);
  job.nodes = row.nodes;
  // Without a limit, the end is a year off.
  if (parse_clock(row.limit)) {
    job.end = read_time(row.end, snapshot_.utc_offset);
  }
  job.resources.emplace(resource::kCpu, parse_count(row.cpus).value_or(0));
  add_running(row, job, gpu_type_of(row));
}

void QueueBuilder::add_running(const QueueRow& row, const Job& job, std::string_view gpu_type) {
  const std::vector<std::string> names = expand_hosts(job.nodes);
  if (names.empty()) return;
  add_to_nodes(names, &Node::running, queue_.running.size());
  queue_.running.push_back({.id = std::string(first_non_empty({row.id, job.id})),
                            .origin = origin_of(row),
                            .start = job.start.value_or(snapshot_.now),
                            .end = job.end,
                            .nodes = count_of(names),
                            .cpus = job.amount(resource::kCpu).value_or(0),
                            .memory = job.amount(resource::kMemory).value_or(0),
                            .gpus = job.amount(resource::kGpu).value_or(0),
                            .gpu_type = std::string(gpu_type)});
}

// Most rows have the reason of the row before.
WaitCause QueueBuilder::cause_of(std::string_view reason) {
  if (reason != last_reason_) {
    last_reason_ = reason;
    last_cause_ = wait_cause_of(JobState::Pending, reason);
  }
  return last_cause_;
}

size_t QueueBuilder::origin_of(const QueueRow& row) {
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

void QueueBuilder::add_to_nodes(const std::vector<std::string>& names,
                                std::vector<size_t> Node::*list, size_t index) {
  for (const std::string& name : names) {
    if (const auto found = nodes_.find(name); found != nodes_.end()) {
      (found->second->*list).push_back(index);
    }
  }
}

}  // namespace cs::slurm
