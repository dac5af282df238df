#include "cluster_status/views/job_json.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>
#include <string>
#include <utility>

#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/views/job_text.h"
#include "cluster_status/views/tone.h"
#include "cluster_status/views/wait_text.h"

namespace cs::views {
namespace {

// Old cards do arithmetic on these two, so they are numbers even where the scheduler printed a
// word.
constexpr seconds kUnknownElapsed = -1s;
constexpr seconds kUnknownLimit = -2s;

ordered_json running_job_json(const Translator& tr, const Job& job) {
  std::optional<int64_t> idle_gpus;
  if (!job.gpus.empty()) {
    idle_gpus = job.idle_gpus;
  }
  return {
      {"id", job.id},
      {"name", job.name},
      {"partition", job.partition},
      {"elapsed", job.elapsed_text},
      {"limit", job.limit_text},
      {"elapsed_s", job.elapsed.value_or(kUnknownElapsed)},
      {"limit_s", job.limit.value_or(kUnknownLimit)},
      {"nodes", job.nodes},
      {"gres", job.gres_text},
      {"gpus", cards_json(job.gpus)},
      {"state", state_name(job.state)},
      {"gpu_count", job.amount(resource::kGpu)},
      {"reason", job.reason_text},
      {"start_estimate", nullptr},
      {"time_left_s", time_left(job)},
      {"running_out_s", running_out_at(job)},
      {"idle_gpus", idle_gpus},
      {"warning", idle_gpus_text(tr, job)},
      {"usage", usage_json(tr, job.usage)},
  };
}

// What waiting and ended jobs have in common.
ordered_json common_row_json(const Translator& tr, const JobRow& row) {
  const Job& job = *row.job;
  return {
      {"id", row.id},
      {"name", job.whole_name()},
      {"partition", job.partition},
      {"state", state_name(job.state)},
      {"state_text", state_text(tr, job.state)},
      {"limit", job.limit_text},
      {"limit_s", job.limit},
      {"nodes", job.nodes},
      {"gpu_count", job.amount(resource::kGpu)},
      {"counts", counts_json(row.counts)},
      {"counts_text", counts_text(tr, row.counts)},
      {"error_line", row.explained == nullptr ? nullptr : ordered_json(row.explained->error_line)},
  };
}

ordered_json waiting_job_json(const Translator& tr, const JobRow& row, const Report& report) {
  const Job& job = *row.job;
  ordered_json json = common_row_json(tr, row);
  json["reason"] = job.reason_text;
  json["reason_text"] = waiting_reason_text(tr, job);
  json["tone"] = tone_name(waiting_tone(job));
  json["advice"] = advice_text(tr, job, report.terms);
  json["never_starts"] = never_starts(job.cause);
  json["ahead"] = job.place ? ordered_json(job.place->ahead) : nullptr;
  json["usual_wait_s"] = forecast_json(job.usual_wait);
  json["start_estimate"] = local_moment_json(start_estimate(job), *report.snapshot);
  json["start_text"] = start_text(tr, job, *report.snapshot);
  json["gpus"] = ordered_json::array();
  return json;
}

ordered_json end_json(std::optional<sys_seconds> end, const Snapshot& snapshot) {
  return snapshot.keeps_recorded_ends ? ordered_json(end) : local_moment_json(end, snapshot);
}

ordered_json ended_job_json(const Translator& tr, const JobRow& row, const Report& report) {
  const Job& job = *row.job;
  std::optional<double> rounded_hours;
  if (row.gpu_hours) {
    rounded_hours = std::round(*row.gpu_hours * 1e4) / 1e4;
  }

  ordered_json json = common_row_json(tr, row);
  json["tone"] = tone_name(ending_tone(job.state));
  json["end"] = end_json(row.last_end, *report.snapshot);
  json["elapsed"] = job.elapsed ? format_clock(*job.elapsed) : "";
  json["elapsed_s"] = job.elapsed;
  json["exit_code"] = job.exit_code;
  json["signal"] = job.signal;
  json["gpu_hours"] = rounded_hours;
  json["mem_peak"] = job.peak_memory;
  json["mem_requested"] = job.amount(resource::kMemory);
  json["outcome"] = outcome_text(tr, row);
  json["gpus"] = ordered_json::array();
  return json;
}

}  // namespace

ordered_json local_moment_json(std::optional<sys_seconds> time, const Snapshot& snapshot) {
  if (!time) return nullptr;
  return snapshot.to_local_clock(*time);
}

ordered_json counts_json(const std::map<JobState, int64_t>& counts) {
  ordered_json json = nullptr;
  for (const auto& [state, count] : counts) {
    json[std::string(state_name(state))] = count;
  }
  return json;
}

ordered_json cards_json(const std::vector<Card>& cards) {
  // Old cards need `index` to be unique. Where two nodes give the same one, all are numbered anew.
  std::set<int64_t> indices;
  for (const Card& card : cards) {
    indices.insert(card.index);
  }
  const bool are_unique = indices.size() == cards.size();

  ordered_json list = ordered_json::array();
  for (const Card& card : cards) {
    list.push_back({
        {"index", are_unique ? card.index : count_of(list)},
        {"name", card.name},
        {"mem_used", card.mem_used},
        {"mem_total", card.mem_total},

        {"util", card.util},
        {"node", text_or_null(card.node)},
        {"tone", tone_name(card_tone(card))},
    });
    if (card.mem_used && card.mem_total) {
      list.back()["mem_tone"] = tone_name(load_tone(*card.mem_used, *card.mem_total));
    }
  }
  return list;
}

ordered_json usage_json(const Translator& tr, const std::optional<Usage>& usage) {
  if (!usage) return nullptr;
  return {
      {"cpus", usage->cpus},
      {"mem_used", usage->memory},
      {"overloaded", usage->overloaded},
      {"text", usage_text(tr, usage)},
      {"tone", tone_name(usage_tone(*usage))},
  };
}

ordered_json job_row_json(const Translator& tr, const JobRow& row, const Report& report) {
  if (row.job->state == JobState::Running) return running_job_json(tr, *row.job);
  if (has_stopped(row.job->state)) return ended_job_json(tr, row, report);
  return waiting_job_json(tr, row, report);
}

void add_job_lists(ordered_json& json, const Translator& tr, const Report& report, size_t most) {
  json["my_jobs_known"] = report.own_jobs.read_at.has_value();
  json["my_jobs_epoch"] = report.own_jobs.read_at;
  json["my_jobs_stale"] = report.own_jobs.is_old;
  // With no error beside it, an empty list would tell an old card that there are none.
  if (!report.own_jobs.read_at && !report.failure) return;

  const auto add_list = [&](const std::string& name, const auto& rows, int64_t folded_rows,
                            const auto& row_json) {
    ordered_json list = ordered_json::array();
    for (size_t i = 0; i < std::min(rows.size(), most); ++i) {
      list.push_back(row_json(rows[i]));
    }
    json[name] = std::move(list);
    json[name + "_total"] =
        report.own_jobs.read_at ? ordered_json(count_of(rows) + folded_rows) : nullptr;
  };
  const JobRows& jobs = report.summary.jobs;
  add_list("my_jobs", jobs.running, 0, [&](const Job* job) { return running_job_json(tr, *job); });
  add_list("my_running_arrays", jobs.running_arrays, 0,
           [&](const JobRow& row) { return common_row_json(tr, row); });
  add_list("my_waiting_jobs", jobs.waiting, jobs.more_waiting,
           [&](const JobRow& row) { return waiting_job_json(tr, row, report); });
  add_list("my_ended_jobs", jobs.ended, jobs.more_ended,
           [&](const JobRow& row) { return ended_job_json(tr, row, report); });
}

}  // namespace cs::views
