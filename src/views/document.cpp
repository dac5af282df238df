#include "cluster_status/views/document.h"

#include <cmath>
#include <set>

#include "cluster_status/text/time.h"

namespace cs::views {
namespace {

// Old cards do arithmetic on these, so they are numbers even when Slurm printed a word.
constexpr Int kUnknownElapsed = -1;
constexpr Int kUnknownLimit = -2;

Json cards_json(const std::vector<Card>& cards) {
  const auto numbers = card_numbers(cards);
  size_t next = 0;
  return Json::array(cards, [&](const Card& card) {
    return Json::object({{"index", numbers[next++]},
                         {"name", card.name},
                         {"mem_used", card.mem_used},
                         {"mem_total", card.mem_total},
                         {"util", card.util},
                         {"node", card.node.empty() ? Json() : Json(card.node)}});
  });
}

Json usage_json(const std::optional<Usage>& usage, const Words& words) {
  if (!usage) return {};
  return Json::object({{"cpus", usage->cpus},
                       {"mem_used", usage->memory},
                       {"overloaded", usage->overloaded},
                       {"text", words.usage(usage)}});
}

Json node_json(const NodeSummary& entry, const Words& words) {
  const Node& node = *entry.node;
  Json json = Json::object({{"name", node.name},
                            {"state", node.state},
                            {"cpu_used", node.cpu_used},
                            {"cpu_total", node.cpu_total},
                            {"gpu_used", node.gpu_used()},
                            {"gpu_total", node.gpu_total()},
                            {"mem_used", node.mem_used()},
                            {"mem_total", node.mem_total},
                            {"gpu_available", entry.available},
                            {"in_service", node.in_service},
                            {"reason", node.reason},
                            {"usage", usage_json(node.usage, words)}});
  json.set("gpus", cards_json(node.gpus));
  return json;
}

void add_capacity(Json& json, const Capacity& capacity, bool known, const Words& words) {
  Json blocked = Json::object();
  for (size_t i = 0; i < kBlockNames.size(); ++i) {
    if (capacity.idle.blocked[i] > 0) blocked.set(kBlockNames[i], capacity.idle.blocked[i]);
  }
  json.set("gpu_used", capacity.gpu_used).set("gpu_total", capacity.gpu_total);
  json.set("gpu_available", known ? Json(capacity.idle.available) : Json())
      .set("gpu_max_free_node", known ? Json(capacity.gpu_max_free_node) : Json());
  json.set("gpu_blocked", std::move(blocked)).set("gpu_note", words.blocked(capacity.idle));
  json.set("gpu_types", Json::array(capacity.types, [](const TypeCount& type) {
             return Json::object({{"type", type.name},
                                  {"mig", type.mig},
                                  {"used", type.used},
                                  {"available", type.available},
                                  {"total", type.total}});
           }));
}

Json partition_json(const PartitionSummary& summary, const Report& report, const Words& words) {
  const Partition& partition = *summary.partition;
  Json json = Json::object({{"name", summary.name},
                            {"nodes", summary.nodes.size()},
                            {"idle_nodes", summary.idle_nodes},
                            {"down_nodes", summary.down_nodes},
                            {"cpu_used", summary.cpu_used},
                            {"cpu_total", summary.cpu_total},
                            {"running", partition.running},
                            {"pending", partition.pending},
                            {"mine", partition.mine},
                            {"mig", summary.mig},
                            {"model", summary.model},
                            {"mem_used", summary.mem_used},
                            {"mem_total", summary.mem_total},
                            {"access_known", summary.access_known}});
  add_capacity(json, summary, true, words);
  const auto& limit = summary.limit;
  json.set(
      "gpu_limit",
      limit ? Json::object({{"limit", limit->cap}, {"left", limit->left}, {"text", words.limit(*limit)}}) : Json());
  if (report.show_nodes)
    json.set("node_list", Json::array(summary.nodes, [&](const NodeSummary& node) { return node_json(node, words); }));
  return json;
}

Json on_our_clock(std::optional<Int> time, const Snapshot& snapshot) {
  return time ? Json(*time + snapshot.skew) : Json();
}

Json row_json(const JobRow& row, const Words& words) {
  const Job& job = *row.job;
  Json counts = row.counts.empty() ? Json() : Json::object();
  for (const auto& [state, count] : row.counts) counts.set(state_name(state), count);
  return Json::object({{"id", row.id},
                       {"name", job.name},
                       {"partition", job.partition},
                       {"state", state_name(job.state)},
                       {"state_text", words.state(job.state)},
                       {"limit", job.limit},
                       {"limit_s", job.limit_s},
                       {"nodes", job.nodes},
                       {"gpu_count", job.amount("gpu")},
                       {"counts", counts},
                       {"counts_text", words.counts(row.counts)}});
}

Json cluster_json(const Report& report, const Overview& overview) {
  const Words words(overview.lang);
  const Snapshot& snapshot = *report.snapshot;
  const Failure failure = words.translated(report.failure);
  const Int epoch = report.epoch.value_or(report.now);
  Json json = Json::object({{"epoch", epoch},
                            {"time", local_text(epoch, "%H:%M:%S")},
                            {"lang", overview.lang},
                            {"cluster", report.title},
                            {"id", report.id},
                            {"vpn", report.vpn},
                            {"vpn_configured", report.vpn_configured},
                            {"vpn_connectable", report.vpn_connectable},
                            {"error", failure.message},
                            {"error_kind", failure.kind},
                            {"remedy", failure.remedy},
                            {"needs_sign_in", failure.needs_sign_in()},
                            {"stale", report.stale},
                            {"age_s", report.epoch ? Json(std::max<Int>(0, report.now - epoch)) : Json()},
                            {"warnings", report.warnings},
                            {"show_nodes", report.show_nodes},
                            {"gpu_only", report.gpu_only},
                            {"queue_known", snapshot.queue_known},
                            {"demo", report.demo},
                            {"dashboard_url", overview.dashboard_url}});
  add_capacity(json, report.summary, report.epoch.has_value(), words);
  json.set("maintenance", Json::array(report.summary.maintenance, [&](const Reservation* reservation) {
             return Json::object({{"name", reservation->name},
                                  {"start", reservation->start + snapshot.skew},
                                  {"end", reservation->end + snapshot.skew},
                                  {"nodes", reservation->nodes.size()},
                                  {"text", words.maintenance(*reservation, snapshot)}});
           }));
  json.set("partitions", Json::array(report.summary.partitions, [&](const PartitionSummary& partition) {
             return partition_json(partition, report, words);
           }));
  if (report.show_jobs) add_jobs(json, report, words);
  return json;
}

}  // namespace

std::vector<Int> card_numbers(const std::vector<Card>& cards) {
  std::set<Int> seen;
  for (const auto& card : cards) seen.insert(card.index);
  std::vector<Int> numbers;
  numbers.reserve(cards.size());
  for (const auto& card : cards) numbers.push_back(seen.size() == cards.size() ? card.index : count_of(numbers));
  return numbers;
}

Json running_json(const Job& job, const Words& words) {
  return Json::object({{"id", job.id},
                       {"name", job.name},
                       {"partition", job.partition},
                       {"elapsed", job.elapsed},
                       {"limit", job.limit},
                       {"elapsed_s", job.elapsed_s.value_or(kUnknownElapsed)},
                       {"limit_s", job.limit_s.value_or(kUnknownLimit)},
                       {"nodes", job.nodes},
                       {"gres", job.gres},
                       {"gpus", cards_json(job.gpus)},
                       {"state", state_name(job.state)},
                       {"gpu_count", job.amount("gpu")},
                       {"reason", job.reason},
                       {"start_estimate", Json()},
                       {"time_left_s", time_left(job)},
                       {"idle_gpus", job.gpus.empty() ? Json() : Json(job.idle_gpus)},
                       {"warning", words.idle_warning(job)},
                       {"usage", usage_json(job.usage, words)}});
}

Json waiting_json(const JobRow& row, const Snapshot& snapshot, const Words& words) {
  const Job& job = *row.job;
  const auto estimate = start_estimate(job);
  Json json = row_json(row, words);
  json.set("reason", job.reason)
      .set("reason_text", words.waiting_reason(job))
      .set("advice", words.advice(job))
      .set("never_starts", never_starts(job.cause));
  json.set("start_estimate", on_our_clock(estimate, snapshot))
      .set("start_text", estimate ? words("starts about {}", moment_text(*estimate, snapshot)) : "")
      .set("gpus", Json::array());
  return json;
}

Json ended_json(const JobRow& row, const Snapshot& snapshot, const Words& words) {
  const Job& job = *row.job;
  Json json = row_json(row, words);
  json.set("end", on_our_clock(job.end, snapshot))
      .set("elapsed", job.elapsed_s ? clock_text(*job.elapsed_s) : "")
      .set("elapsed_s", job.elapsed_s)
      .set("exit_code", job.exit_code)
      .set("signal", job.signal);
  json.set("gpu_hours", row.gpu_hours ? Json(std::round(*row.gpu_hours * 1e4) / 1e4) : Json())
      .set("mem_peak", job.peak_memory)
      .set("mem_requested", job.amount("mem"))
      .set("outcome", words.outcome(row))
      .set("gpus", Json::array());
  return json;
}

void add_jobs(Json& json, const Report& report, const Words& words) {
  json.set("my_jobs", Json::array(report.summary.running, [&](const Job* job) { return running_json(*job, words); }));
  json.set("my_waiting_jobs", Json::array(report.summary.waiting, [&](const JobRow& row) {
             return waiting_json(row, *report.snapshot, words);
           }));
  json.set("my_ended_jobs", Json::array(report.summary.ended,
                                        [&](const JobRow& row) { return ended_json(row, *report.snapshot, words); }));
}

Json overview_json(const Overview& overview) {
  Json top = cluster_json(overview.clusters.at(0), overview);
  Json clusters = Json::array().push(top);
  for (size_t i = 1; i < overview.clusters.size(); ++i) clusters.push(cluster_json(overview.clusters[i], overview));
  top.set("clusters", std::move(clusters));
  return top;
}

}  // namespace cs::views
