// DCGM's job reports, as JSON and as a short verdict.
#pragma once

#include "cluster_status/telemetry/dcgm_report.h"
#include "cluster_status/text/json.h"

namespace cs::views {

Json gpu_report_json(const telemetry::GpuReport& report);
std::string gpu_report_text(const telemetry::GpuReport& report);

Json gpu_totals_json(const std::vector<telemetry::GpuReport>& reports);
/// A row for each user.
std::string gpu_totals_text(const std::vector<telemetry::GpuReport>& reports);

}  // namespace cs::views
