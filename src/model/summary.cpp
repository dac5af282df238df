#include "cluster_status/model/summary.h"

#include "cluster_status/model/access.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/time.h"

namespace cs {
namespace {

constexpr Int kMaintenanceNotice = 14 * kDay;

void add_node(Capacity& capacity, const Node& node, const Availability& idle) {
  capacity.idle += idle;
  capacity.gpu_max_free_node = std::max(capacity.gpu_max_free_node, idle.available);
  Int left = idle.available;
  for (const auto& group : node.gpu_groups) {
    TypeCount* type = named(capacity.types, group.type);
    if (type == nullptr) type = &capacity.types.emplace_back(TypeCount{group.type, group.mig});
    const Int available = std::min(left, group.total - group.used);
    left -= available;
    type->used += group.used;
    type->total += group.total;
    type->available += available;
    capacity.gpu_used += group.used;
    capacity.gpu_total += group.total;
  }
}

// More cards, or else the cause that comes latest: what the most welcoming partition says.
bool better(const Availability& a, const Availability& b) {
  return a.available != b.available ? a.available > b.available : a.blocked < b.blocked;
}

std::string model_of(const PartitionSummary& partition, View labels) {
  for (const auto& label : split_list(labels, ';')) {
    View text = label;
    if (trim(take(text, '=')) == partition.name && !trim(text).empty()) return std::string(trim(text));
  }
  Strings measured;
  Strings types;
  for (const auto& entry : partition.nodes) {
    for (const auto& card : entry.node->gpus) {
      if (!card.name.empty()) add_unique(measured, card.name);
    }
    for (const auto& group : entry.node->gpu_groups) {
      if (!group.type.empty()) add_unique(types, group.type);
    }
  }
  return join(measured.empty() ? types : measured, ", ");
}

std::optional<GpuLimit> tightest_limit(const Snapshot& snapshot, const PartitionSummary& summary,
                                       const Ticket& ticket) {
  std::optional<GpuLimit> tightest;
  for (const Limit* limit : limits_for(snapshot, *summary.partition, ticket)) {
    const bool only_type = summary.types.size() == 1 && limit->resource == "gpu:" + summary.types[0].name;
    if (limit->kind > Limit::Kind::PerJob || (limit->resource != "gpu" && !only_type)) continue;
    const Int left = std::max<Int>(0, limit->cap - limit->used);
    if (left < (tightest ? tightest->left : summary.idle.available))
      tightest = GpuLimit{limit->cap, left, limit->holder};
  }
  return tightest;
}

bool says_more(const Job& a, const Job& b) {
  if (!is_over(a.state)) return never_starts(a.cause) && !never_starts(b.cause);
  const auto rank = [](const Job& job) {
    return std::pair(job.state != JobState::Completed && job.state != JobState::Cancelled, job.end);
  };
  return rank(a) > rank(b);
}

template <class Test>
std::vector<JobRow> rows_of(const std::vector<Job>& jobs, Test belongs) {
  std::vector<JobRow> rows;
  std::map<View, size_t> arrays;
  for (const auto& job : jobs) {
    if (!belongs(job)) continue;
    const View array = job.array_id();
    if (array.empty() || arrays.emplace(array, rows.size()).second) {
      rows.push_back({&job, array.empty() ? job.id : std::string(array), {}, gpu_hours(job)});
      continue;
    }
    JobRow& row = rows[arrays[array]];
    if (says_more(job, *row.job)) row.job = &job;
    if (const auto hours = gpu_hours(job)) row.gpu_hours = row.gpu_hours.value_or(0) + *hours;
  }
  for (const auto& job : jobs) {
    if (const auto found = arrays.find(job.array_id()); found != arrays.end())
      rows[found->second].counts[job.state] += job.tasks;
  }
  return rows;
}

void add_jobs(Summary& summary, const Snapshot& snapshot) {
  for (const auto& job : snapshot.jobs) {
    if (job.state == JobState::Running) summary.running.push_back(&job);
  }
  summary.waiting = rows_of(
      snapshot.jobs, [](const Job& job) { return job.state < JobState::Completing && job.state != JobState::Running; });
  summary.ended = rows_of(snapshot.jobs, [&](const Job& job) {
    return job.state >= JobState::Completing && job.end.value_or(snapshot.now) > snapshot.now - kDay;
  });
  std::stable_sort(summary.ended.begin(), summary.ended.end(),
                   [](const JobRow& a, const JobRow& b) { return a.job->end > b.job->end; });
}

// One entry a partition of the snapshot; those not shown have no `partition`.
std::vector<PartitionSummary> choose(const Snapshot& snapshot, const Selection& selection) {
  std::vector<PartitionSummary> all(snapshot.partitions.size());
  for (const auto& node : snapshot.nodes) {
    for (const size_t index : node.partitions) {
      all[index].has_gpus = all[index].has_gpus || !node.gpu_groups.empty();
      all[index].mig = all[index].mig || any(node.gpu_groups, [](const GpuGroup& group) { return group.mig; });
    }
  }
  for (size_t i = 0; i < all.size(); ++i) {
    all[i].name = snapshot.partitions[i].name;
    if ((selection.partitions.empty() || has(selection.partitions, all[i].name)) &&
        (all[i].has_gpus || !selection.gpu_only))
      all[i].partition = &snapshot.partitions[i];
  }
  return all;
}

void count_nodes(Summary& summary, std::vector<PartitionSummary>& all, const Snapshot& snapshot,
                 const std::vector<Admission>& admissions) {
  Int untold = 0;
  for (const auto& node : snapshot.nodes) {
    std::optional<Availability> best;
    bool shown = false;
    for (const size_t index : node.partitions) {
      PartitionSummary& partition = all[index];
      if (partition.partition == nullptr) continue;
      shown = true;
      partition.nodes.push_back({&node, 0});
      if (!node.in_service) {
        ++partition.down_nodes;
        continue;
      }
      const Availability idle = availability(snapshot, node, *partition.partition, !admissions[index].tickets.empty());
      if (!best || better(idle, *best)) best = idle;
      partition.nodes.back().available = idle.available;
      add_node(partition, node, idle);
      partition.idle_nodes += node.busy ? 0 : 1;
      partition.cpu_used += node.cpu_used;
      partition.cpu_total += node.cpu_total;
      partition.mem_used += node.mem_used();
      partition.mem_total += node.mem_total;
    }
    if (best) add_node(summary, node, *best);
    untold += best && node.use_unknown ? 1 : 0;
    for (const size_t index : node.reservations) {
      const Reservation* reservation = &snapshot.reservations[index];
      const bool near = reservation->end > snapshot.now && reservation->start < snapshot.now + kMaintenanceNotice;
      if (shown && reservation->maintenance && near && !has(summary.maintenance, reservation))
        summary.maintenance.push_back(reservation);
    }
  }
  if (untold > 0)
    summary.warnings.push_back(fill("Slurm does not say how many GPUs are in use on {} busy node{}; they count as used",
                                    untold, untold == 1 ? "" : "s"));
}

}  // namespace

Summary summarize(const Snapshot& snapshot, const Selection& selection) {
  Summary summary;
  std::vector<PartitionSummary> all = choose(snapshot, selection);
  std::vector<Admission> admissions;
  for (const auto& partition : snapshot.partitions) admissions.push_back(admit(snapshot, partition));
  count_nodes(summary, all, snapshot, admissions);
  std::stable_sort(summary.maintenance.begin(), summary.maintenance.end(),
                   [](const auto* a, const auto* b) { return a->start < b->start; });

  for (const auto& name : selection.partitions) {
    const PartitionSummary* partition = named(all, name);
    if (partition == nullptr && !all.empty())
      summary.warnings.push_back(fill("PARTITIONS names \"{}\", which the cluster does not show", name));
    if (partition != nullptr && partition->partition == nullptr)
      summary.warnings.push_back(fill("Partition {} has no GPUs; GPU_ONLY=0 shows it", name));
  }
  Strings doubtful;
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].partition == nullptr) continue;
    all[i].model = model_of(all[i], selection.models);
    all[i].access_known = !admissions[i].doubtful;
    if (admissions[i].doubtful) doubtful.push_back(all[i].name);
    if (!admissions[i].tickets.empty()) all[i].limit = tightest_limit(snapshot, all[i], admissions[i].tickets[0]);
    summary.partitions.push_back(std::move(all[i]));
  }
  if (!doubtful.empty())
    summary.warnings.push_back("Your accounts and QOS are unknown, so you may not be allowed in: " +
                               join(doubtful, ", "));
  add_jobs(summary, snapshot);
  return summary;
}

}  // namespace cs
