#include "cluster_status/text/time.h"

#include <algorithm>
#include <array>
#include <ctime>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs {
namespace {

std::tm local_parts(sys_seconds time) {
  const auto value = static_cast<std::time_t>(to_unix(time));
  std::tm parts{};
  localtime_r(&value, &parts);
  return parts;
}

std::string format_parts(const std::tm& parts, const char* pattern) {
  std::array<char, 64> buffer{};
  const size_t length = std::strftime(buffer.data(), buffer.size(), pattern, &parts);
  return {buffer.data(), length};
}

std::optional<seconds> unit_of(char letter) {
  switch (letter) {
    case 's':
      return 1s;
    case 'm':
      return 1min;
    case 'h':
      return 1h;
    case 'd':
      return days(1);
    case 'w':
      return days(7);
    default:
      return std::nullopt;
  }
}

// "2d 4h", or "2d" where the smaller unit counts 0.
std::string format_two_units(int64_t major, char major_unit, int64_t minor, char minor_unit) {
  if (minor == 0) return fmt::format("{}{}", major, major_unit);
  return fmt::format("{}{} {}{}", major, major_unit, minor, minor_unit);
}

}  // namespace

std::optional<seconds> parse_clock(std::string_view text) {
  seconds total = 0s;
  const bool has_days = contains(text, '-');
  if (has_days) {
    const auto day_count = parse_count(take_until(text, '-'));
    if (!day_count) return std::nullopt;
    total = *day_count * 24h;
  }

  const auto fields = std::ranges::count(text, ':') + 1;
  if (fields > 3) return std::nullopt;
  seconds unit = 1min;
  if (has_days || fields == 3) {
    unit = 1h;
  }
  for (int field = 0; field < fields; ++field) {
    const auto value = parse_count(take_until(text, ':'));
    if (!value) return std::nullopt;
    total += *value * unit;
    unit /= 60;
  }
  return total;
}

std::optional<seconds> parse_duration(std::string_view text) {
  if (contains_any(text, {":", "-"})) return parse_clock(text);
  if (const auto bare = parse_count(text)) return seconds(*bare);
  if (text.empty() || text.size() > 40) return std::nullopt;

  seconds total = 0s;
  while (!text.empty()) {
    const auto value = parse_count(take_while(text, is_digit));
    if (!value || text.empty()) return std::nullopt;
    const auto unit = unit_of(text.front());
    if (!unit) return std::nullopt;
    total += *value * *unit;
    text = trim(text.substr(1));
  }
  return total;
}

std::string format_clock(seconds duration) {
  const int64_t day_count = duration / 24h;
  const int64_t hour = duration / 1h % 24;
  const int64_t minute = duration / 1min % 60;
  const int64_t second = duration.count() % 60;
  if (day_count > 0) return fmt::format("{}-{:02}:{:02}:{:02}", day_count, hour, minute, second);
  if (hour > 0) return fmt::format("{}:{:02}:{:02}", hour, minute, second);
  return fmt::format("{}:{:02}", minute, second);
}

std::string format_clock_with_hours(seconds duration) {
  if (duration >= 1h) return format_clock(duration);
  return fmt::format("0:{:02}:{:02}", duration / 1min, duration.count() % 60);
}

std::string format_duration(seconds duration) {
  if (duration < 1min) return fmt::format("{}s", duration.count());
  if (duration < 1h) return fmt::format("{}m", duration / 1min);
  if (duration < 24h) return format_two_units(duration / 1h, 'h', duration / 1min % 60, 'm');
  return format_two_units(duration / 24h, 'd', duration / 1h % 24, 'h');
}

std::optional<sys_seconds> make_date(int64_t year, int64_t month, int64_t day) {
  if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > 31) {
    return std::nullopt;
  }
  const std::chrono::year_month_day date{std::chrono::year(static_cast<int>(year)),
                                         std::chrono::month(static_cast<unsigned>(month)),
                                         std::chrono::day(static_cast<unsigned>(day))};
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date);
}

std::optional<seconds> make_time_of_day(int64_t hour, int64_t minute, int64_t second) {
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 60) {
    return std::nullopt;
  }
  return hour * 1h + minute * 1min + second * 1s;
}

std::optional<sys_seconds> parse_iso(std::string_view text, seconds utc_offset) {
  const bool known_length = text.size() == 10 || text.size() == 16 || text.size() == 19;
  if (!known_length || text[4] != '-' || text[7] != '-') return std::nullopt;

  const auto number_at = [&](size_t at, size_t length) -> int64_t {
    if (at >= text.size()) return 0;
    return parse_count(text.substr(at, length)).value_or(-1);
  };
  const auto date = make_date(number_at(0, 4), number_at(5, 2), number_at(8, 2));
  const auto time = make_time_of_day(number_at(11, 2), number_at(14, 2), number_at(17, 2));
  if (!date || !time) return std::nullopt;
  return *date + *time - utc_offset;
}

std::optional<sys_seconds> parse_unix_time(std::string_view text) {
  constexpr int64_t kYear10000 = 253'402'300'800;
  const auto count = parse_int(text);
  if (!count || *count <= 0 || *count >= kYear10000) return std::nullopt;
  return from_unix(*count);
}

std::optional<int64_t> parse_month(std::string_view name) {
  constexpr std::array<std::string_view, 12> kMonths{"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                                     "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
  const auto* found = std::ranges::find(kMonths, name);
  if (found == kMonths.end()) return std::nullopt;
  return found - kMonths.begin() + 1;
}

std::optional<seconds> parse_time_of_day(std::string_view text) {
  const auto hour = parse_count(take_until(text, ':'));
  const auto minute = parse_count(take_until(text, ':'));
  const auto second = text.empty() ? 0 : parse_count(text);
  if (!hour || !minute || !second) return std::nullopt;
  return make_time_of_day(*hour, *minute, *second);
}

std::optional<seconds> parse_zone(std::string_view text) {
  if (equals_any(text, {"Z", "z", "UTC", "GMT"})) return 0s;
  const bool west = consume_prefix(text, "-");
  if (!west && !consume_prefix(text, "+")) return std::nullopt;

  std::string digits = replace_all(text, ":", "");
  if (digits.size() == 2) {
    digits += "00";
  }
  const auto value = parse_count(digits);
  if (!value || digits.size() != 4) return std::nullopt;
  const auto offset = make_time_of_day(*value / 100, *value % 100, 0);
  if (!offset) return std::nullopt;
  return west ? -*offset : *offset;
}

sys_seconds require_moment(std::string_view name, std::string_view text, sys_seconds now) {
  std::string_view date = text;
  const bool in_utc = consume_suffix(date, "Z");
  if (const auto time = parse_iso(date, 0s)) {
    if (in_utc) return *time;
    // The offset depends on the moment, which is known only roughly until the offset is.
    const sys_seconds roughly = *time - local_offset(*time);
    return *time - local_offset(roughly);
  }
  if (text == "today") return now - local_time_since_epoch(now) % 24h;

  const auto ago = parse_duration(text);
  if (!ago || !is_alpha(text.back()) || *ago > now.time_since_epoch()) {
    throw UsageError(
        fmt::format("{} must be a date such as 2026-03-01 or 2026-03-01T14:00, or a time ago such "
                    "as 7d, not \"{}\"",
                    name, text.substr(0, 40)));
  }
  return now - *ago;
}

std::string format_iso(sys_seconds time) {
  const auto value = static_cast<std::time_t>(to_unix(time));
  std::tm parts{};
  gmtime_r(&value, &parts);
  return format_parts(parts, "%Y-%m-%dT%H:%M:%SZ");
}

void reload_time_zone() { tzset(); }

std::string format_local(sys_seconds time, const char* pattern) {
  return format_parts(local_parts(time), pattern);
}

seconds local_offset(sys_seconds time) { return seconds(local_parts(time).tm_gmtoff); }

seconds local_time_since_epoch(sys_seconds time) {
  return time.time_since_epoch() + local_offset(time);
}

}  // namespace cs
