#include "timestamps.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs::mining {
namespace {

constexpr size_t kMostDigitsRead = 9;

struct Numeral {
  /// -1 where there is none.
  int64_t value = -1;
  /// 0 for a month's name.
  size_t digits = 0;
};

Numeral take_numeral(std::string_view& text) {
  const std::string_view digits = take_while(text, is_digit);
  return {.value = parse_count(digits.substr(0, kMostDigitsRead)).value_or(-1),
          .digits = digits.size()};
}

void skip_marks(std::string_view& text, std::string_view marks) {
  take_while(text, [&](char c) { return contains(marks, c); });
}

milliseconds take_fraction(std::string_view& text) {
  std::string digits(take_while(text, is_digit));
  if (digits.empty()) return -1ms;
  digits.resize(3, '0');
  return milliseconds(parse_count(digits).value_or(0));
}

// Gives -1 for an hour that does not go with AM or PM.
int64_t take_half_of_day(std::string_view& text, int64_t hour) {
  skip_marks(text, " ");
  // Some programs put a narrow space here.
  consume_prefix(text, "\u202f");
  const bool is_morning = consume_prefix(text, "AM") || consume_prefix(text, "am");
  if (!is_morning && !consume_prefix(text, "PM") && !consume_prefix(text, "pm")) return hour;
  if (hour < 1 || hour > 12) return -1;
  return is_morning ? hour % 12 : hour % 12 + 12;
}

std::optional<seconds> read_written_zone(std::string_view text) {
  text = trim(text);
  if (text.empty()) return 0s;
  // As in "UTC+2".
  if (text.size() > 3 && !consume_prefix(text, "UTC")) {
    consume_prefix(text, "GMT");
  }
  return parse_zone(text);
}

// From the date's midnight in UTC.
std::optional<milliseconds> read_time_after_date(std::string_view text) {
  skip_marks(text, "T ,");
  if (text.empty()) return 0ms;
  const int64_t written_hour = take_numeral(text).value;
  const int64_t minute = consume_prefix(text, ":") ? take_numeral(text).value : -1;
  const int64_t second = consume_prefix(text, ":") ? take_numeral(text).value : 0;
  const bool has_fraction = consume_prefix(text, ".") || consume_prefix(text, ",");
  const milliseconds fraction = has_fraction ? take_fraction(text) : 0ms;

  const auto time = make_time_of_day(take_half_of_day(text, written_hour), minute, second);
  const auto zone = read_written_zone(text);
  if (!time || !zone || fraction < 0ms) return std::nullopt;
  return *time + fraction - *zone;
}

struct WrittenDate {
  std::array<Numeral, 3> parts;
  /// Dates with dots have the day first everywhere.
  bool is_dotted = false;
};

std::optional<WrittenDate> take_written_date(std::string_view& text) {
  constexpr std::array<std::string_view, 12> kMonths{"jan", "feb", "mar", "apr", "may", "jun",
                                                     "jul", "aug", "sep", "oct", "nov", "dec"};
  WrittenDate date;
  size_t found = 0;
  while (found < date.parts.size()) {
    date.is_dotted = date.is_dotted || text.starts_with('.');
    skip_marks(text, " -/.,");
    if (text.empty()) return std::nullopt;
    if (is_digit(text.front())) {
      date.parts.at(found++) = take_numeral(text);
      continue;
    }

    const std::string word = to_lower(take_while(text, is_alpha).substr(0, 3));
    if (contains(kMonths, word)) {
      date.parts.at(found++) = {.value = std::ranges::find(kMonths, word) - kMonths.begin() + 1};
    } else if (!equals_any(word, {"mon", "tue", "wed", "thu", "fri", "sat", "sun"})) {
      return std::nullopt;
    }
  }
  return date;
}

std::optional<sys_milliseconds> make_moment(Numeral year, Numeral month, Numeral day,
                                            milliseconds time) {
  if (year.digits < 2) return std::nullopt;
  if (year.digits == 2) {
    year.value += year.value < 70 ? 2000 : 1900;
  }
  const auto date = make_date(year.value, month.value, day.value);
  if (!date) return std::nullopt;
  return *date + time;
}

Timestamp unambiguous(std::optional<sys_milliseconds> time) {
  return {.day_first = time, .month_first = time};
}

// Seconds since 1970, or milliseconds where that would be past the year 5000.
std::optional<sys_milliseconds> read_epoch_number(std::string_view text) {
  if (text.find_first_not_of("0123456789.") != std::string_view::npos) return std::nullopt;
  const auto number = parse_double(text);
  if (!number || *number >= 1e14) return std::nullopt;
  return sys_milliseconds(milliseconds(std::llround(*number < 1e11 ? *number * 1000 : *number)));
}

}  // namespace

Timestamp read_timestamp(std::string_view text) {
  if (const auto time = read_epoch_number(text)) return unambiguous(time);
  const auto date = take_written_date(text);
  const auto time = read_time_after_date(text);
  if (!date || !time) return {};

  const auto& [first, second, third] = date->parts;
  if (first.digits == 4) return unambiguous(make_moment(first, second, third, *time));
  const auto month_first = make_moment(third, first, second, *time);
  const auto day_first = make_moment(third, second, first, *time);
  if (second.digits == 0) return unambiguous(day_first);
  if (first.digits == 0) return unambiguous(month_first);
  if (date->is_dotted) return unambiguous(day_first);
  return {.day_first = day_first, .month_first = month_first};
}

}  // namespace cs::mining
