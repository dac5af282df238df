// One job's GPU report, which both `jobs ID` and `dcgm report` show.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cluster_status/gpu/job_report.h"
#include "cluster_status/text/json.h"

namespace cs::views {

ordered_json gpu_report_json(const gpu::GpuReport& report);

/// A short verdict.
std::string gpu_report_text(const gpu::GpuReport& report);

inline constexpr double kJoulesPerKilowattHour = 3.6e6;

/// The value in that `unit`, written by a pattern for fmt. It is "unknown" without a value.
std::string figure_text(std::optional<double> value, std::string_view pattern, double unit = 1);

}  // namespace cs::views
