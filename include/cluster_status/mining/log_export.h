// The event log in the forms that PM4Py and ProM read.

#pragma once

#include <array>
#include <string>
#include <vector>

#include "cluster_status/mining/event_log.h"
#include "cluster_status/net/http.h"

namespace cs::mining {

enum class LogFormat {
  Csv,
  /// IEEE 1849.
  Xes,
  /// OCEL 2.0 as JSON, with jobs, workflows, users, accounts and partitions as its objects.
  Ocel
};

/// The names under which the pages offer each.
struct LogFile {
  const char* name;
  LogFormat format;
  const char* content_type;
};

inline constexpr auto kLogFiles = std::to_array<LogFile>({
    {"log.csv", LogFormat::Csv, "text/csv; charset=utf-8"},
    {"log.xes", LogFormat::Xes, net::kXmlType},
    {"log.ocel.json", LogFormat::Ocel, net::kJsonType},
});

std::string export_log(LogFormat format, const std::vector<LoggedJob>& jobs, CaseNotion notion);

}  // namespace cs::mining
