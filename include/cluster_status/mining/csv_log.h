#pragma once

#include <string_view>

#include "cluster_status/mining/event_log.h"

namespace cs::mining {

/// How to read what could mean two things: a date such as 3/4/2026, or a number such as 46095.
enum class DateForm { Unknown, DayFirst, MonthFirst, SpreadsheetDays, Seconds };

/// Whether one of its first rows names the three columns of an event log, or all but one.
bool has_csv_log_header(std::string_view text);

/// A log as people save it. Throws `UsageError`, naming `name` and the line.
EventLog read_csv_log(std::string_view bytes, std::string_view name, DateForm form);

}  // namespace cs::mining
