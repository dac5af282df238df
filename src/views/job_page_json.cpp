#include <algorithm>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/gpu/job_report.h"
#include "cluster_status/model/error_line.h"
#include "cluster_status/model/failed_tasks.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/job_rows.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/scheduler/job_tools.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/views/gpu_report.h"
#include "cluster_status/views/job_files.h"
#include "cluster_status/views/job_json.h"
#include "cluster_status/views/job_page.h"
#include "job_facts.h"
#include "wait_page.h"

namespace cs::views {
namespace {

using Stream = scheduler::LogFile::Stream;

ordered_json failures_json(const std::vector<TaskFailure>& failures) {
  ordered_json list = ordered_json::array();
  for (const TaskFailure& failure : failures) {
    const Job& job = *failure.jobs.front();
    list.push_back({
        {"tasks", format_range(failure.tasks())},
        {"count", failure.count()},
        {"state", state_name(job.state)},
        {"exit_code", job.exit_code},
        {"signal", job.signal},
        {"message", text_or_null(failure.error.value_or(ErrorLine()).text)},
        {"was_read", failure.error.has_value()},
    });
  }
  return list;
}

ordered_json earlier_runs_json(const JobPage& page) {
  const Snapshot& snapshot = *page.report.snapshot;
  ordered_json list = ordered_json::array();
  for (const Job& run : earlier_runs_of(page)) {
    list.push_back({
        {"state", state_name(run.state)},
        {"nodes", run.nodes},
        {"start", local_moment_json(run.start, snapshot)},
        {"end", local_moment_json(run.end, snapshot)},
        {"elapsed_s", run.elapsed},
    });
  }
  return list;
}

// The last run's files come last, and so are the ones that stay.
void add_logs_json(ordered_json& json, const std::vector<JobLog>& logs) {
  JobLog output;
  JobLog errors;
  for (const JobLog& log : logs) {
    (log.file.stream == Stream::Errors ? errors : output) = log;
  }
  const auto add = [&](const std::string& key, const JobLog& log) {
    json[key + "_path"] = log.file.path;
    json[key] = log.tail.was_read() ? ordered_json(log.tail.text) : nullptr;
    json[key + "_error"] =
        log.tail.trouble.empty() ? "" : fmt::format("{} {}", log.file.path, log.tail.trouble);
  };
  add("output", output);
  add("stderr", errors);
}

}  // namespace

ordered_json job_page_json(const JobPage& page) {
  const JobFiles& files = page.files;
  const JobRow row = row_of(page);
  const Job& job = *row.job;

  ordered_json json = job_row_json(page.tr, row, page.report);
  json["id"] = row.id;
  json["cluster"] = page.report.id;
  json["counts"] = counts_json(row.counts);
  json["gpu_type"] = text_or_null(gpu_type_of(job, *page.report.snapshot));
  json["cpus"] = job.amount(resource::kCpu);
  json["mem_requested"] = job.amount(resource::kMemory);
  json["restarts"] = std::max(job.restarts, count_of(earlier_runs_of(page)));
  json["earlier_runs"] = earlier_runs_json(page);
  add_logs_json(json, files.logs);

  json["error_line"] = text_or_null(
      files.failures.empty() ? "" : files.failures.front().error.value_or(ErrorLine()).text);
  json["failures"] = failures_json(files.failures);
  json["failures_read"] = count_read(files.failures);
  json["rerun"] = text_or_null(files.rerun.line);
  json["rerun_notes"] = rerun_notes(files);

  if (const Job* waiting = first_waiting_member(page.chosen)) {
    add_wait_json(json, page, *waiting);
  }
  json["gpu_reports"] = ordered_json::array();
  for (const gpu::GpuReport& report : files.gpu_reports) {
    json["gpu_reports"].push_back(gpu_report_json(report));
  }
  return json;
}

}  // namespace cs::views
