#include "cluster_status/views/document.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cluster_status/model/availability.h"
#include "cluster_status/model/failure.h"
#include "cluster_status/model/node.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/text/language.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/cluster_text.h"
#include "cluster_status/views/job_json.h"
#include "cluster_status/views/tone.h"
#include "cluster_status/views/translator.h"
#include "glance_json.h"
#include "gpu_glance.h"

namespace cs::views {
namespace {

const char* block_cause_name(BlockCause cause) {
  switch (cause) {
    case BlockCause::Closed:
      return "closed";
    case BlockCause::NotAllowed:
      return "not_allowed";
    case BlockCause::Reserved:
      return "reserved";
    case BlockCause::Exclusive:
      return "exclusive";
    case BlockCause::Completing:
      return "completing";
    case BlockCause::NoCpu:
      return "no_cpu";
    case BlockCause::NoMemory:
      return "no_memory";
    case BlockCause::Planned:
      return "planned";
  }
  return "";
}

// An ordered object copies all of its members each time that it grows, which is dear once one of
// them is a long list.
void make_room_for_lists(ordered_json& object) {
  constexpr size_t kSpareMembers = 24;
  object.get_ref<ordered_json::object_t&>().reserve(object.size() + kSpareMembers);
}

std::optional<seconds> unless_endless(seconds time) {
  if (time == kNoEnd) return std::nullopt;
  return time;
}

void add_gpu_counts(ordered_json& json, const Translator& tr, const GpuCounts& counts,
                    const Snapshot& snapshot) {
  ordered_json blocked = ordered_json::object();
  for (const BlockCause cause : kBlockCauses) {
    if (const int64_t count = counts.idle.blocked_by(cause); count > 0) {
      blocked[block_cause_name(cause)] = count;
    }
  }
  ordered_json types = ordered_json::array();
  for (const GpuTypeCount& type : counts.types) {
    types.push_back({
        {"type", type.name},
        {"label", type.label()},
        {"vram", type.model == nullptr ? std::nullopt : type.model->vram},
        {"mig", type.mig},
        {"used", type.used},
        {"available", type.available},
        {"total", type.total},
        {"max_free_node", type.max_free_node},
        {"available_for_s", unless_endless(type.available_for)},
        {"waiting", type.waiting},
        {"next_free", local_moment_json(type.next_free, snapshot)},
    });
  }

  json["gpu_used"] = counts.gpu_used;
  json["gpu_total"] = counts.gpu_total;
  json["gpu_available"] = counts.idle.available;
  json["gpu_max_free_node"] = counts.gpu_max_free_node;
  json["gpu_available_for_s"] = unless_endless(counts.available_for);
  json["gpu_blocked"] = std::move(blocked);
  json["gpu_note"] = blocked_text(tr, counts.idle);
  json["gpu_types"] = std::move(types);
}

ordered_json memory_json(int64_t mebibytes, const Site& site) {
  return site.tells_memory ? ordered_json(mebibytes) : ordered_json();
}

ordered_json node_json(const Translator& tr, const NodeSummary& entry, const Snapshot& snapshot) {
  const Node& node = *entry.node;
  return {
      {"name", node.name},
      {"state", node.state_text},
      {"tone", tone_name(node_tone(entry))},
      {"cpu_used", node.cpu_used},
      {"cpu_total", node.cpu_total},
      {"gpu_used", node.gpu_used()},
      {"gpu_total", node.gpu_total()},
      {"mem_used", node.mem_used()},
      {"mem_total", node.mem_total},
      {"gpu_available", entry.available},
      {"cpu_unallocated", node.cpu_unallocated()},
      {"mem_unallocated", memory_json(node.mem_unallocated(), snapshot.site)},
      {"gpu_text", node_cards_text(node, snapshot)},
      {"in_service", node.in_service},
      {"reason", node.reason_text},
      {"usage", usage_json(tr, node.usage)},
      {"gpus", cards_json(node.gpus)},
  };
}

ordered_json gpu_limit_json(const Translator& tr, const std::optional<GpuLimit>& limit) {
  if (!limit) return nullptr;
  ordered_json json = {{"limit", limit->cap}, {"left", limit->left}};
  // The sentence is among the partition's details. The first release's card, which knew only limits
  // of accounts and QOS, looks for it here.
  if (!limit->holder.is_a_partitions()) {
    json["text"] = gpu_limit_text(tr, *limit);
  }
  return json;
}

ordered_json partition_json(const Translator& tr, const PartitionSummary& summary,
                            const Report& report) {
  const Partition& partition = *summary.partition;
  ordered_json json = {
      {"name", summary.name},
      {"nodes", summary.nodes.size()},
      {"idle_nodes", summary.idle_nodes},
      {"down_nodes", summary.down_nodes},
      {"cpu_used", summary.cpu_used},
      {"cpu_total", summary.cpu_total},
      {"cpu_tone", tone_name(load_tone(summary.cpu_used, summary.cpu_total))},
      {"running", partition.running},
      {"pending", partition.pending},
      {"waiting", report.snapshot->queue_known && partition.pending == 0 ? 0 : partition.competing},
      {"mine", partition.mine},
      {"queue_text", queue_text(tr, partition, *report.snapshot)},
      {"mig", summary.mig},
      {"model", summary.model},
      {"mem_used", summary.mem_used},
      {"mem_total", summary.mem_total},
      {"mem_tone", tone_name(load_tone(summary.mem_used, summary.mem_total))},
      {"mem_allocatable", memory_json(summary.mem_allocatable, report.snapshot->site)},
      {"mem_unallocated", memory_json(summary.mem_unallocated, report.snapshot->site)},
      {"access_known", summary.access_known},
      {"usable", summary.is_usable},
      {"stay_text", stay_text(summary)},
      {"text", partition_note(tr, summary, report)},
      {"details", notes_json(partition_details(tr, summary, report))},
  };
  add_gpu_counts(json, tr, summary, *report.snapshot);
  json["gpu_available_for_text"] = available_for_text(tr, summary);
  json["gpu_tone"] = tone_name(gpu_load_tone(summary));
  json["gpu_available_tone"] = tone_name(available_tone(summary.idle.available, summary.gpu_total));
  json["gpu_limit"] = gpu_limit_json(tr, summary.limit);
  if (report.show_nodes) {
    ordered_json nodes = ordered_json::array();
    for (const NodeSummary& node : summary.nodes) {
      nodes.push_back(node_json(tr, node, *report.snapshot));
    }
    json["node_list"] = std::move(nodes);
  }
  return json;
}

ordered_json maintenance_json(const Translator& tr, const Report& report) {
  const Snapshot& snapshot = *report.snapshot;
  ordered_json list = ordered_json::array();
  for (const Reservation* reservation : report.summary.maintenance) {
    list.push_back({
        {"name", reservation->name},
        {"start", snapshot.to_local_clock(reservation->start)},
        {"end", snapshot.to_local_clock(reservation->end)},
        {"nodes", reservation->nodes.size()},
        {"text", maintenance_text(tr, *reservation, snapshot)},
        {"tone", tone_name(maintenance_tone(*reservation, snapshot))},
    });
  }
  return list;
}

ordered_json cluster_json(const Report& report, const Overview& overview, size_t most_jobs) {
  const Translator tr(overview.language);
  const Failure failure = translated_failure(tr, report);
  const sys_seconds epoch = report.read_at.value_or(report.now);
  std::optional<seconds> age;
  if (report.read_at) {
    age = std::max(0s, report.now - epoch);
  }

  ordered_json json = {
      {"epoch", epoch},
      {"time", format_local(epoch, "%H:%M:%S")},
      {"lang", language_code(overview.language)},
      {"cluster", report.title},
      {"id", report.id},
      {"vpn", report.vpn.word()},
      {"vpn_text", vpn_text(tr, report.vpn)},
      {"vpn_tone", tone_name(vpn_tone(report.vpn))},
      {"vpn_configured", report.vpn_configured},
      {"vpn_connectable", report.vpn_connectable},
      {"error", failure.message},
      {"error_kind", failure_name(failure.kind)},
      {"error_tone", tone_name(failure_tone(report))},
      {"remedy", failure.remedy},
      {"needs_sign_in", failure.needs_sign_in()},
      {"stale", report.is_stale()},
      {"age_s", age},
      {"stale_after_s", report.stale_after()},
      {"warnings", report.warning_texts()},
      {"show_nodes", report.show_nodes},
      {"gpu_only", report.gpu_only},
      {"queue_known", report.snapshot->queue_known},
      {"queue_epoch", report.queue.read_at},
      {"queue_stale", report.queue.is_old},
      {"demo", report.demo},
      {"dashboard_url", overview.dashboard_url},
  };
  add_gpu_counts(json, tr, report.summary, *report.snapshot);
  if (!report.read_at) {
    json["gpu_available"] = nullptr;
    json["gpu_max_free_node"] = nullptr;
    json["gpu_available_for_s"] = nullptr;
  }
  json["gpu_available_tone"] = tone_name(availability_tone(report));
  json["maintenance"] = maintenance_json(tr, report);

  ordered_json partitions = ordered_json::array();
  for (const PartitionSummary& partition : report.summary.partitions) {
    partitions.push_back(partition_json(tr, partition, report));
  }
  make_room_for_lists(json);
  add_gpu_glance(json, tr, report);
  json["partitions"] = std::move(partitions);
  if (report.show_jobs) {
    add_job_glance(json, tr, report);
    add_job_lists(json, tr, report, most_jobs);
  }
  return json;
}

// By their English, and so empty for that language.
ordered_json card_translations_json(Language language) {
  ordered_json translations = ordered_json::object();
  if (language == Language::English) return translations;
  for (const Translation& entry : card_translations()) {
    translations[std::string(entry.english)] = entry.chinese;
  }
  return translations;
}

}  // namespace

ordered_json overview_json(const Overview& overview, size_t most_jobs) {
  ordered_json top = cluster_json(overview.clusters.at(0), overview, most_jobs);
  ordered_json clusters = ordered_json::array();
  clusters.push_back(top);
  for (size_t i = 1; i < overview.clusters.size(); ++i) {
    clusters.push_back(cluster_json(overview.clusters[i], overview, most_jobs));
  }
  make_room_for_lists(top);
  top["translations"] = card_translations_json(overview.language);
  top["clusters"] = std::move(clusters);
  return top;
}

std::string overview_json_line(const Overview& overview, size_t most_jobs) {
  std::vector<std::string> clusters;
  for (const Report& report : overview.clusters) {
    clusters.push_back(to_json_line(cluster_json(report, overview, most_jobs)));
    clusters.back().pop_back();
  }
  std::string_view members_of_first = clusters.at(0);
  consume_suffix(members_of_first, "}");
  return fmt::format("{},\"translations\":{},\"clusters\":[{}]}}\n", members_of_first,
                     trim(to_json_line(card_translations_json(overview.language))),
                     fmt::join(clusters, ","));
}

}  // namespace cs::views
