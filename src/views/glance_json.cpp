#include "glance_json.h"

#include <utility>

#include "cluster_status/model/job.h"
#include "cluster_status/model/job_groups.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/views/cluster_text.h"
#include "cluster_status/views/job_json.h"
#include "cluster_status/views/tone.h"
#include "gpu_glance.h"
#include "job_glance.h"

namespace cs::views {
namespace {

constexpr size_t kMostRowsOnCard = 100;

ordered_json shares_json(const Translator& tr, const GpuKind& kind, const Summary& summary) {
  ordered_json list = ordered_json::array();
  for (const GpuKind::Share& share : kind.shares) {
    list.push_back({
        {"name", summary.partitions[share.partition].name},
        {"available", share.available},
        {"total", share.total},
        {"preemptible", share.is_preemptible},
        {"tone", tone_name(available_tone(share.available, share.total))},
        {"text", share_note(tr, share, summary)},
    });
  }
  return list;
}

ordered_json kind_json(const Translator& tr, const GpuKind& kind, const Report& report) {
  return {
      {"label", kind.name},
      {"mig", kind.mig},
      {"available", kind.available},
      {"total", kind.total},
      {"max_free_node", kind.max_free_node},
      {"waiting", kind.waiting},
      {"only_preemptible", kind.only_preemptible},
      {"by_preempting", kind.by_preempting},
      {"tone", tone_name(available_tone(kind.available, kind.total))},
      {"stay_text", stay_text(kind, report.summary)},
      {"text", kind_note(tr, kind, report)},
      {"partitions", shares_json(tr, kind, report.summary)},
      {"details", notes_json(kind_details(tr, kind))},
  };
}

ordered_json running_json(const Translator& tr, const JobGlance& row) {
  if (row.running == nullptr) return nullptr;
  const Job& job = *row.running;
  return {
      {"elapsed_s", job.elapsed},          {"limit_s", job.limit},
      {"limit_text", limit_text(tr, job)}, {"gpus_text", row.gpus},
      {"gpus", cards_json(job.gpus)},
  };
}

ordered_json job_glances_json(const Translator& tr, const std::vector<JobGlance>& rows) {
  ordered_json list = ordered_json::array();
  for (const JobGlance& row : rows) {
    list.push_back({
        {"id", row.id},
        {"name", row.name},
        {"needs_attention", needs_attention(row.concern)},
        {"mark", row.mark},
        {"mark_tone", tone_name(row.tone)},
        {"text", row.state.text},
        {"tone", tone_name(row.state.tone)},
        {"running", running_json(tr, row)},
        {"details", notes_json(row.details)},
        {"members", job_glances_json(tr, row.members)},
    });
  }
  return list;
}

}  // namespace

void add_gpu_glance(ordered_json& json, const Translator& tr, const Report& report) {
  const Headcount count = headcount_of(report.summary);
  json["headcount"] = nullptr;
  if (report.read_at) {
    json["headcount"] = {{"available", count.available},
                         {"total", count.total},
                         {"total_text", gpu_count_text(tr, count.total)},
                         {"available_slices", count.available_slices}};
  }
  json["gpu_blocked_text"] = idle_but_blocked_text(tr, report.summary.idle);
  ordered_json kinds = ordered_json::array();
  for (const GpuKind& kind : report.summary.kinds) {
    kinds.push_back(kind_json(tr, kind, report));
  }
  json["gpu_kinds"] = std::move(kinds);
}

void add_job_glance(ordered_json& json, const Translator& tr, const Report& report) {
  if (!report.own_jobs.read_at) return;
  const JobGlances jobs = glance_at_jobs(tr, report, kMostRowsOnCard);
  json["job_rows"] = {
      {"shown", jobs.shown},
      {"more_text", jobs.more.text},
      {"more_tone", tone_name(jobs.more.tone)},
      {"beyond_text", jobs.beyond.text},
      {"rows", job_glances_json(tr, jobs.rows)},
  };
}

ordered_json notes_json(const std::vector<Note>& notes) {
  ordered_json list = ordered_json::array();
  for (const Note& note : notes) {
    if (!note.text.empty()) {
      list.push_back({{"text", note.text}, {"tone", tone_name(note.tone)}});
    }
  }
  return list;
}

}  // namespace cs::views
