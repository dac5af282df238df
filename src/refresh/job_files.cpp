#include "cluster_status/refresh/job_files.h"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/gpu/job_report.h"
#include "cluster_status/model/error_line.h"
#include "cluster_status/model/failed_tasks.h"
#include "cluster_status/model/own_jobs.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/scheduler/file_answers.h"
#include "cluster_status/scheduler/files.h"
#include "cluster_status/scheduler/job_tools.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/script.h"
#include "cluster_status/ssh/link.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/log_text.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "embedded.h"
#include "job_logs.h"
#include "mock.h"

namespace cs::refresh {
namespace {

using scheduler::FilePart;
using scheduler::FileText;
using scheduler::LogFile;

constexpr const char* kReportsCommand = "gpu_reports";
constexpr size_t kLargestSample = 200;
// The user is waiting, and has asked for this very file.
constexpr seconds kWantedFileTimeout = 15s;

// remote/gpu_reports.sh has the form.
std::vector<gpu::GpuReport> read_fetched_reports(std::string_view text) {
  std::vector<gpu::GpuReport> reports;
  for (std::string_view file : split(text, '\x1e')) {
    const std::string_view path = take_line(file);
    if (auto report = gpu::read_gpu_report(file, path)) {
      reports.push_back(std::move(*report));
    }
  }
  return reports;
}

std::vector<gpu::GpuReport> fetch_gpu_reports(const Cluster& cluster, const Job& job) {
  const std::string script = scheduler::compact_shell(embedded::kGpuReportsSh);
  const std::string start_of_path = fmt::format("{}/{}", job.work_dir, gpu::kReportFilePrefix);
  const ssh::Exchange exchange = query_cluster(
      cluster, {.extras = {{.name = kReportsCommand,
                            .argv = {"sh", "-c", script, "sh", start_of_path, job.number}}}});
  const scheduler::Answer* answer = exchange.reply.find(kReportsCommand);
  return read_fetched_reports(answer == nullptr ? "" : answer->output.view);
}

FileReader file_reader(const Cluster& cluster, seconds file_timeout) {
  return [&cluster, file_timeout](const std::vector<FilePart>& parts) {
    if (cluster.settings.is_simulated()) return read_mock_logs(cluster.settings, parts);

    const scheduler::Query query{.files = parts, .file_timeout = file_timeout, .budget = 30s};
    const ssh::Exchange exchange = query_cluster(cluster, query);
    std::vector<FileText> texts = scheduler::read_file_texts(query, exchange.reply);
    for (FileText& text : texts) {
      if (text.outcome == FileText::Outcome::NotAsked && exchange.fault.failure) {
        text.trouble =
            fmt::format("was not read: {}", in_mid_sentence(exchange.fault.failure.message));
      }
    }
    return texts;
  };
}

// A name with the node in it differs from run to run.
std::vector<LogFile> files_of_all_runs(const scheduler::JobTools& tools, const Job& job,
                                       const Snapshot& snapshot) {
  std::vector<Job> runs;
  if (const std::vector<Job>* earlier = find_value(snapshot.earlier_runs, job.id)) {
    for (const Job& past : *earlier) {
      Job& run = runs.emplace_back(job);
      run.nodes = past.nodes;
      run.restarts = count_of(runs) - 1;
    }
  }
  if (!job.nodes.empty() || (runs.empty() && job.restarts > 0)) {
    runs.push_back(job);
  }

  std::vector<LogFile> files;
  for (const Job& run : runs) {
    for (const LogFile& file : tools.log_files(run)) {
      std::erase(files, file);
      files.push_back(file);
    }
  }
  return files;
}

FileText fit_to_show(FileText tail) {
  std::string_view text = tail.text;
  if (tail.is_cut && last_lines(text, 1) != text) {
    take_until(text, '\n');
  }
  tail.text = shown_text(text);
  return tail;
}

// An array's tasks were submitted together, and some may be better known than others.
void share_submission(std::vector<Job>& members) {
  Job best;
  for (const Job& job : members) {
    complete_job_from(job, best);
  }
  for (Job& job : members) {
    complete_job_from(best, job);
  }
}

void explain_failures(const Cluster& cluster, const Snapshot& snapshot, const ChosenJob& chosen,
                      views::JobFiles& files) {
  const scheduler::JobTools& tools = cluster.scheduler->job_tools();
  const FileReader read = file_reader(cluster, scheduler::Query().file_timeout);
  std::map<std::string, ErrorLine> lines;
  if (cluster.settings.error_lines) {
    lines = read_error_lines(tools, read, sample_failed_jobs(chosen.members, kLargestSample),
                             pointers_to(snapshot.jobs));
  }
  files.failures = group_failures(chosen.members, lines);
  files.larger = larger_request(files.failures, snapshot);

  std::vector<int64_t> tasks;
  for (const TaskFailure& failure : files.failures) {
    append(tasks, failure.tasks());
  }
  const Job& job = most_telling_member(chosen);
  const std::string path = tools.script_path(job);
  const bool needs_script = !path.empty() && (!tasks.empty() || files.larger.memory);
  files.rerun = tools.rerun(job, tasks, files.larger,
                            needs_script ? read({head_of_script(path)}).front().text : "");
}

}  // namespace

bool has_run(const Job& job, const Snapshot& snapshot) {
  return !job.nodes.empty() || job.restarts > 0 || snapshot.earlier_runs.contains(job.id);
}

Job with_output_known(const Cluster& cluster, Job job) {
  std::vector<Job> jobs{std::move(job)};
  find_output_in_scripts(cluster.scheduler->job_tools(), file_reader(cluster, kWantedFileTimeout),
                         jobs);
  return std::move(jobs.front());
}

std::vector<views::JobLog> fetch_logs(const Cluster& cluster, const Snapshot& snapshot,
                                      const Job& job, int64_t line_count) {
  const scheduler::JobTools& tools = cluster.scheduler->job_tools();
  const std::vector<LogFile> files = files_of_all_runs(tools, job, snapshot);
  if (files.empty()) return {};

  std::vector<FilePart> parts;
  parts.reserve(files.size());
  for (const LogFile& file : files) {
    parts.push_back(
        {.path = file.path, .most_bytes = bytes_for_lines(line_count), .most_lines = line_count});
  }
  std::vector<FileText> texts = file_reader(cluster, kWantedFileTimeout)(parts);

  std::vector<views::JobLog> logs;
  for (size_t i = 0; i < files.size(); ++i) {
    views::JobLog& log = logs.emplace_back(
        views::JobLog{.file = files[i], .tail = fit_to_show(std::move(texts[i]))});
    if (!log.tail.was_read()) continue;
    if (const Job* other = later_writer(tools, job, log.file, pointers_to(snapshot.jobs))) {
      log.caveat = fmt::format("Job {} has written to {} since", other->id, log.file.path);
    } else if (log.tail.is_cut) {
      log.caveat = fmt::format("Only the last {} of {} were read",
                               format_memory(parts[i].most_bytes >> 20), log.file.path);
    }
  }
  return logs;
}

views::JobFiles fetch_job_files(const Cluster& cluster, const Snapshot& snapshot, ChosenJob& chosen,
                                int64_t line_count) {
  share_submission(chosen.members);
  const Job& job = most_telling_member(chosen);
  views::JobFiles files{.id = job.id};
  if (has_run(job, snapshot)) {
    find_output_in_scripts(cluster.scheduler->job_tools(), file_reader(cluster, kWantedFileTimeout),
                           chosen.members);
    files.logs = fetch_logs(cluster, snapshot, job, line_count);
  } else if (!job.is_array_task()) {
    for (const LogFile& file : cluster.scheduler->job_tools().log_files(job)) {
      files.logs.push_back({.file = file});
    }
  }

  if (went_wrong(job.state)) {
    explain_failures(cluster, snapshot, chosen, files);
  }
  if (is_over(job.state) && !job.nodes.empty() && !job.work_dir.empty() &&
      job.amount(resource::kGpu) != 0) {
    files.gpu_reports = fetch_gpu_reports(cluster, job);
  }
  return files;
}

int64_t bytes_for_lines(int64_t line_count) {
  // A progress bar may fill megabytes before its line ends.
  constexpr int64_t kLeast = 4 << 20;
  constexpr int64_t kMost = 64 << 20;
  return std::clamp(line_count * 1024, kLeast, kMost);
}

}  // namespace cs::refresh
