// What `dcgm report` reads and prints.

#pragma once

#include <string>
#include <vector>

#include "cluster_status/gpu/job_report.h"
#include "cluster_status/text/json.h"

namespace cs::dcgm {

struct ReportCollection {
  std::vector<gpu::GpuReport> reports;
  /// One for each file that could not be read.
  std::vector<std::string> errors;
};

/// From files, from the reports under folders, and from standard input for "-".
ReportCollection collect_reports(const std::vector<std::string>& paths);

/// Each report, and the totals by user.
ordered_json reports_json(const std::vector<gpu::GpuReport>& reports);
/// A verdict for each.
std::string verdicts_text(const std::vector<gpu::GpuReport>& reports);
/// A row for each user.
std::string totals_text(const std::vector<gpu::GpuReport>& reports);

}  // namespace cs::dcgm
