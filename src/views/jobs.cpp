#include "cluster_status/views/jobs.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/job.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/gpu_report.h"
#include "cluster_status/views/job_json.h"
#include "cluster_status/views/job_text.h"

namespace cs::views {
namespace {

std::string count_or_unknown(std::optional<int64_t> count) {
  return count ? std::to_string(*count) : "?";
}

std::string running_note(const Translator& tr, const Job& job) {
  std::vector<std::string> parts;
  if (const auto left = time_left(job)) {
    parts.push_back(tr("{} left", format_duration(*left)));
  }
  if (!job.gpus.empty()) {
    std::string loads = "GPU";
    for (const Card& card : job.gpus) {
      loads += fmt::format(" {}%", count_or_unknown(card.util));
    }
    parts.push_back(loads);
  }
  parts.push_back(usage_text(tr, job.usage));
  parts.push_back(idle_gpus_text(tr, job));
  std::erase(parts, "");
  return join(parts, "; ");
}

std::string waiting_note(const Translator& tr, const Job& job, const Report& report) {
  std::string note = waiting_reason_text(tr, job);
  if (const std::string start = start_text(tr, job, *report.snapshot); !start.empty()) {
    note += "; " + start;
  }
  if (const std::string advice = advice_text(tr, job, report.terms); !advice.empty()) {
    note += ". " + advice;
  }
  return note;
}

std::string note_on_row(const Translator& tr, const JobRow& row, const Report& report) {
  if (row.job->state == JobState::Running) return running_note(tr, *row.job);
  if (has_stopped(row.job->state)) return outcome_text(tr, row);
  return waiting_note(tr, *row.job, report);
}

void add_job_table_rows(TableRows& rows, const Translator& tr, const Report& report) {
  const auto add = [&](const std::string& id, const Job& job, const std::string& note) {
    const bool has_run = job.state != JobState::Pending && job.elapsed;
    const std::string time =
        fmt::format("{} / {}", has_run ? format_clock(*job.elapsed) : "-", job.limit_text);
    rows.push_back({report.id, id, excerpt(job.name, 30), state_text(tr, job.state),
                    ellipsize(job.partition, 24), count_or_unknown(job.amount(resource::kGpu)),
                    time, note});
  };

  const JobRows& jobs = report.summary.jobs;
  for (const Job* job : jobs.running) {
    add(job->id, *job, running_note(tr, *job));
  }
  for (const JobRow& row : jobs.waiting) {
    const std::string counts = row.counts.empty() ? "" : counts_text(tr, row.counts) + ". ";
    add(row.id, *row.job, counts + waiting_note(tr, *row.job, report));
  }
  for (const JobRow& row : jobs.ended) {
    add(row.id, *row.job, outcome_text(tr, row));
  }
}

ordered_json cluster_jobs_json(const Translator& tr, const Report& report) {
  ordered_json json = {
      {"cluster", report.id},
      {"epoch", report.read_at},
      {"stale", report.is_stale()},
      {"error", report.failure.message},
  };
  add_job_lists(json, tr, report);
  return json;
}

}  // namespace

std::string jobs_table(const Overview& overview) {
  const Translator tr(overview.language);
  TableRows rows{{"CLUSTER", "JOB", "NAME", "STATE", "PARTITION", "GPUS", "TIME", "NOTE"}};
  int readable = 0;
  for (const Report& report : overview.clusters) {
    if (report.failure) continue;
    ++readable;
    add_job_table_rows(rows, tr, report);
  }
  if (rows.size() == 1) return "You have no jobs running, waiting, or ended in the last day.\n";

  if (readable == 1) {
    for (std::vector<std::string>& row : rows) {
      row.erase(row.begin());
    }
  }
  return format_table(rows);
}

ordered_json jobs_json(const Overview& overview) {
  const Translator tr(overview.language);
  ordered_json clusters = ordered_json::array();
  for (const Report& report : overview.clusters) {
    clusters.push_back(cluster_jobs_json(tr, report));
  }
  ordered_json top = clusters.at(0);
  top["clusters"] = std::move(clusters);
  return top;
}

std::string job_detail_text(const Translator& tr, const JobRow& row, const Report& report,
                            const JobFiles& files) {
  const Job& job = *row.job;
  const auto moment = [&](std::optional<sys_seconds> time) {
    return time ? format_local(report.snapshot->to_local_clock(*time), "%F %T") : "";
  };
  TableRows rows{
      {"Job", fmt::format("{} ({})", row.id, job.name)},
      {"State", row_state_text(tr, row)},
      {"Partition", job.partition},
      {"Nodes", job.nodes},
      {"GPUs", count_or_unknown(job.amount(resource::kGpu))},
      {"Time", job.elapsed_text + " / " + job.limit_text},
      {"Submitted", moment(job.submit)},
      {"Started", job.nodes.empty() ? "" : moment(job.start)},
      {"Ended", is_over(job.state) ? moment(job.end) : ""},
      {"Note", note_on_row(tr, row, report)},
      {"Output", files.output_path},
      {"Not read", files.trouble},
  };
  std::erase_if(rows, [](const std::vector<std::string>& cells) { return cells[1].empty(); });
  for (const Card& card : job.gpus) {
    rows.push_back({fmt::format("GPU {}", card.index),
                    fmt::format("{} {}: {}% busy, {}/{} MiB", card.node, card.name,
                                count_or_unknown(card.util), count_or_unknown(card.mem_used),
                                count_or_unknown(card.mem_total))});
  }

  std::string text = format_table(rows);
  for (const gpu::GpuReport& gpu_report : files.gpu_reports) {
    text += "\n" + gpu_report_text(gpu_report);
  }
  if (files.output_tail && !files.output_tail->empty()) {
    text += "\n" + *files.output_tail;
  }
  return text;
}

ordered_json job_detail_json(const Translator& tr, const JobRow& row, const Report& report,
                             const JobFiles& files) {
  ordered_json gpu_reports = ordered_json::array();
  for (const gpu::GpuReport& gpu_report : files.gpu_reports) {
    gpu_reports.push_back(gpu_report_json(gpu_report));
  }

  ordered_json json = job_row_json(tr, row, report);
  json["cluster"] = report.id;
  json["output_path"] = files.output_path;
  json["output"] = files.output_tail;
  json["output_error"] = files.trouble;
  json["gpu_reports"] = std::move(gpu_reports);
  return json;
}

std::string last_lines(std::string_view text, int64_t count) {
  const auto lines = split_lines(text);
  std::string tail;
  for (size_t i = static_cast<size_t>(std::max<int64_t>(0, count_of(lines) - count));
       i < lines.size(); ++i) {
    std::string_view line = lines[i];
    while (line.ends_with('\r')) {
      line.remove_suffix(1);
    }
    tail += printable(after_last(line, '\r')) + "\n";
  }
  return tail;
}

}  // namespace cs::views
