#include "cluster_status/mining/csv_log.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "csv_rows.h"
#include "timestamps.h"

namespace cs::mining {
namespace {

constexpr int64_t kLastHeaderLine = 20;
constexpr std::array kLogSeparators{',', ';', '\t', '|'};
// Spreadsheets count days from 1899-12-30. These are 1970, and about 1982 and 2119.
constexpr double kSpreadsheetDayAtEpoch = 25569;
constexpr double kFirstLikelyDay = 30000;
constexpr double kLastLikelyDay = 80000;

struct ColumnPlaces {
  size_t case_name = 0;
  size_t activity = 0;
  size_t time = 0;
};

struct LogColumn {
  std::string_view name;
  size_t ColumnPlaces::*place;
  /// Best first, in the form of `plain_heading`.
  std::array<std::string_view, 4> headings;
};

constexpr auto kLogColumns = std::to_array<LogColumn>({
    {"case", &ColumnPlaces::case_name, {"case:concept:name", "case", "caseid"}},
    {"activity", &ColumnPlaces::activity, {"concept:name", "activity", "activityname"}},
    {"timestamp",
     &ColumnPlaces::time,
     {"time:timestamp", "timestamp", "completetimestamp", "time"}},
});

std::string plain_heading(std::string_view cell) {
  std::string heading = to_lower(cell);
  std::erase_if(heading, [](char c) { return contains(" _-", c) || !is_ascii(c); });
  return heading;
}

std::optional<size_t> find_column(const CsvRows& rows, const LogColumn& column) {
  std::vector<std::string> headings;
  for (const std::string_view cell : rows.cells()) {
    headings.push_back(plain_heading(cell));
  }
  for (const std::string_view wanted : column.headings) {
    if (wanted.empty() || !contains(headings, wanted)) continue;
    if (std::ranges::count(headings, wanted) > 1) {
      rows.refuse(fmt::format("two columns are named {}", wanted));
    }
    return std::ranges::find(headings, wanted) - headings.begin();
  }
  return std::nullopt;
}

struct HeaderMatch {
  ColumnPlaces places;
  size_t found = 0;
  const LogColumn* first_missing = nullptr;
};

HeaderMatch match_header(const CsvRows& rows) {
  HeaderMatch match;
  for (const LogColumn& column : kLogColumns) {
    if (const auto place = find_column(rows, column)) {
      match.places.*column.place = *place;
      ++match.found;
    } else if (match.first_missing == nullptr) {
      match.first_missing = &column;
    }
  }
  return match;
}

struct LogHeader {
  /// It stands on the header.
  CsvRows rows;
  ColumnPlaces places;
};

// The first row that has the three columns, under any separator. A title, or Excel's "sep=;", may
// stand above it. Otherwise the error is about the row that came closest.
LogHeader find_header(std::string_view text, std::string_view name) {
  std::optional<std::string> complaint;
  size_t most_found = 0;
  for (const char separator : kLogSeparators) {
    CsvRows rows(text, name, separator);
    try {
      while (rows.next() && rows.line() <= kLastHeaderLine) {
        const HeaderMatch match = match_header(rows);
        if (match.first_missing == nullptr) {
          return {.rows = std::move(rows), .places = match.places};
        }
        if (complaint && match.found <= most_found) continue;
        most_found = match.found;
        complaint =
            rows.located(fmt::format("the header has no column named {} or {}",
                                     match.first_missing->name, match.first_missing->headings[0]));
      }
    } catch (const UsageError& error) {
      // Under a wrong separator, quotes seem misplaced.
      if (most_found == 0) {
        complaint = error.what();
      }
    }
  }
  throw UsageError(complaint.value_or(fmt::format("{}, line 1: the file is empty", name)));
}

// One later date that can be read only one way decides for the whole file.
DateForm find_date_order(const CsvRows& doubtful, size_t column) {
  CsvRows rows = doubtful;
  do {
    const Timestamp stamp = read_timestamp(rows.cell(column));
    if (stamp.day_first && !stamp.month_first) return DateForm::DayFirst;
    if (stamp.month_first && !stamp.day_first) return DateForm::MonthFirst;
  } while (rows.next());
  doubtful.refuse(fmt::format(
      "\"{}\" may have the day or the month first; say which with --dates dmy or --dates mdy",
      doubtful.cell(column)));
}

// Counts of seconds rarely all fall where a spreadsheet's dates do.
void refuse_if_spreadsheet_days(const CsvRows& first, size_t column) {
  CsvRows rows = first;
  do {
    const double number = parse_double(rows.cell(column)).value_or(0);
    if (number < kFirstLikelyDay || number > kLastLikelyDay) return;
  } while (rows.next());
  first.refuse(fmt::format(
      "{} may be a spreadsheet's date or seconds; say which with --dates days or --dates seconds",
      first.cell(column)));
}

// It settles `form` at the first date that has two readings.
sys_milliseconds read_row_time(const CsvRows& rows, size_t column, DateForm& form) {
  const std::string_view cell = rows.cell(column);
  if (const auto day = form == DateForm::SpreadsheetDays ? parse_double(cell) : std::nullopt) {
    if (*day < 0 || *day > 1e6) {
      rows.refuse(fmt::format("{} is not a spreadsheet's date", cell));
    }
    return sys_milliseconds(
        milliseconds(std::llround((*day - kSpreadsheetDayAtEpoch) * 86'400'000)));
  }

  const Timestamp stamp = read_timestamp(cell);
  const bool order_is_known = form == DateForm::DayFirst || form == DateForm::MonthFirst;
  if (!order_is_known && stamp.day_first != stamp.month_first) {
    form = find_date_order(rows, column);
  }
  if (const auto time = form == DateForm::MonthFirst ? stamp.month_first : stamp.day_first) {
    return *time;
  }

  if (stamp.day_first || stamp.month_first) {
    rows.refuse(
        fmt::format("\"{}\" has its day and month in another order than the rest", excerpt(cell)));
  }
  rows.refuse(fmt::format("\"{}\" is not a date and time", excerpt(cell)));
}

void check_row(const CsvRows& rows, const ColumnPlaces& places, size_t width) {
  for (size_t column = width; column < rows.cells().size(); ++column) {
    if (!rows.cell(column).empty()) {
      rows.refuse(fmt::format("it has {} cells, and the header {}", rows.cells().size(), width));
    }
  }
  for (const LogColumn& column : kLogColumns) {
    if (rows.cell(places.*column.place).empty()) {
      rows.refuse(fmt::format("the {} is missing", column.name));
    }
  }
}

/// The names that it is given must outlive it.
class LogBuilder {
 public:
  void add(std::string_view case_name, std::string_view activity_name, sys_milliseconds time) {
    // A case's rows mostly stand together.
    if (log_.cases.empty() || log_.cases[current_].name != case_name) {
      current_ = cases_.try_emplace(case_name, log_.cases.size()).first->second;
      if (current_ == log_.cases.size()) {
        log_.cases.push_back({.name = std::string(case_name)});
      }
    }
    log_.cases[current_].steps.push_back(
        {.time = time, .activity = activities_.number_of(activity_name)});
  }

  bool is_empty() const { return log_.cases.empty(); }

  EventLog finish() {
    for (Case& one : log_.cases) {
      if (!std::ranges::is_sorted(one.steps, {}, &Step::time)) {
        std::ranges::stable_sort(one.steps, {}, &Step::time);
      }
    }
    return std::move(log_);
  }

 private:
  EventLog log_;
  ActivityNumbers activities_{log_};
  std::unordered_map<std::string_view, size_t> cases_;
  size_t current_ = 0;
};

}  // namespace

bool has_csv_log_header(std::string_view text) {
  return std::ranges::any_of(kLogSeparators, [&](char separator) {
    CsvRows rows(text, "", separator);
    try {
      while (rows.next() && rows.line() <= kLastHeaderLine) {
        if (match_header(rows).found + 1 >= kLogColumns.size()) return true;
      }
      return false;
    } catch (const UsageError&) {
      return false;
    }
  });
}

EventLog read_csv_log(std::string_view bytes, std::string_view name, DateForm form) {
  // A log may be gigabytes, so one that needs no decoding is not copied.
  const bool needs_decoding = contains(bytes, '\r') || (!bytes.empty() && !is_ascii(bytes.front()));
  const std::string decoded = needs_decoding ? decode_text_file(bytes) : "";
  auto [rows, places] = find_header(needs_decoding ? decoded : bytes, name);
  const size_t width = rows.cells().size();

  const bool numbers_are_explained = form == DateForm::SpreadsheetDays || form == DateForm::Seconds;
  LogBuilder builder;
  while (rows.next()) {
    check_row(rows, places, width);
    if (builder.is_empty() && !numbers_are_explained) {
      refuse_if_spreadsheet_days(rows, places.time);
    }
    builder.add(rows.cell(places.case_name), rows.cell(places.activity),
                read_row_time(rows, places.time, form));
  }
  return builder.finish();
}

}  // namespace cs::mining
