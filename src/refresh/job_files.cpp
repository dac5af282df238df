#include "cluster_status/refresh/job_files.h"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/gpu/job_report.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/script.h"
#include "cluster_status/ssh/link.h"
#include "cluster_status/text/strings.h"
#include "embedded.h"

namespace cs::refresh {
namespace {

constexpr const char* kTailCommand = "tail";
constexpr const char* kReportsCommand = "gpu_reports";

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

}  // namespace

views::JobFiles fetch_job_files(const Cluster& cluster, const Job& job, int64_t line_count) {
  views::JobFiles files{.output_path = cluster.scheduler->output_path(job)};
  const bool has_started = !job.nodes.empty();
  if (!has_started || files.output_path.empty() || cluster.settings.is_simulated()) return files;

  scheduler::Query query;
  query.extras.push_back(
      {.name = kTailCommand, .argv = {"tail", "-c", "65536", "--", files.output_path}});
  if (is_over(job.state)) {
    const std::string script = scheduler::compact_shell(embedded::kGpuReportsSh);
    const std::string start_of_path = fmt::format("{}/{}", job.work_dir, gpu::kReportFilePrefix);
    query.extras.push_back(
        {.name = kReportsCommand, .argv = {"sh", "-c", script, "sh", start_of_path, job.number}});
  }
  const ssh::Exchange exchange = query_cluster(cluster, query);
  files.trouble = exchange.fault.failure.message;

  if (const scheduler::Answer* tail = exchange.reply.find(kTailCommand)) {
    if (tail->status == 0) {
      files.output_tail = views::last_lines(tail->output.view, line_count);
    } else {
      files.trouble = tail->cause();
    }
  }
  if (const scheduler::Answer* reports = exchange.reply.find(kReportsCommand)) {
    files.gpu_reports = read_fetched_reports(reports->output.view);
  }
  return files;
}

}  // namespace cs::refresh
