// What `jobs` prints.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/gpu/job_report.h"
#include "cluster_status/model/job_rows.h"
#include "cluster_status/model/report.h"
#include "cluster_status/text/json.h"
#include "cluster_status/views/translator.h"

namespace cs::views {

/// The jobs on the clusters that could be read.
std::string jobs_table(const Overview& overview);
ordered_json jobs_json(const Overview& overview);

/// What was fetched from the login node about one job.
struct JobFiles {
  std::string output_path;
  /// The end of its output, if that could be read.
  std::optional<std::string> output_tail;
  /// Why it could not.
  std::string trouble;
  std::vector<gpu::GpuReport> gpu_reports;
};

std::string job_detail_text(const Translator& tr, const JobRow& row, const Report& report,
                            const JobFiles& files);
ordered_json job_detail_json(const Translator& tr, const JobRow& row, const Report& report,
                             const JobFiles& files);

/// The last lines of a job's output. Progress bars redraw with carriage returns, so each line has
/// only what a terminal would end up showing.
std::string last_lines(std::string_view text, int64_t count);

}  // namespace cs::views
