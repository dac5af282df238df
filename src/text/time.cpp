#include "cluster_status/text/time.h"

#include <array>
#include <chrono>
#include <ctime>

#include "cluster_status/text/format.h"

namespace cs {
namespace {

std::tm broken_down(Int time, bool local) {
  const auto value = static_cast<std::time_t>(time);
  std::tm parts{};
  local ? localtime_r(&value, &parts) : gmtime_r(&value, &parts);
  return parts;
}

std::string print(const std::tm& parts, const char* pattern) {
  std::array<char, 64> buffer{};
  return {buffer.data(), std::strftime(buffer.data(), buffer.size(), pattern, &parts)};
}

}  // namespace

std::optional<Int> parse_clock(View text) {
  std::optional<Int> days;
  if (contains(text, "-")) {
    days = to_count(take(text, '-'));
    if (!days) return std::nullopt;
  }
  const auto fields = split(text, ':');
  if (fields.size() > 3) return std::nullopt;
  Int unit = days || fields.size() == 3 ? kHour : kMinute;
  Int seconds = days.value_or(0) * kDay;
  for (const View field : fields) {
    const auto value = to_count(field);
    if (!value) return std::nullopt;
    seconds += *value * unit;
    unit /= 60;
  }
  return seconds;
}

std::optional<Int> parse_span(View text) {
  if (contains(text, ":") || contains(text, "-")) return parse_clock(text);
  if (const auto bare = to_count(text)) return bare;
  if (text.empty() || text.size() > 40) return std::nullopt;
  constexpr std::array<Int, 5> units{1, kMinute, kHour, kDay, 7 * kDay};
  Int seconds = 0;
  while (!text.empty()) {
    const size_t end = text.find_first_not_of("0123456789");
    if (end == npos) return std::nullopt;
    const auto value = to_count(text.substr(0, end));
    const size_t unit = View("smhdw").find(text[end]);
    if (!value || unit == npos) return std::nullopt;
    seconds += *value * units[unit];
    text = trim(text.substr(end + 1));
  }
  return seconds;
}

std::string clock_text(Int seconds) {
  const Int s = seconds % 60;
  const Int m = seconds / 60 % 60;
  if (seconds >= kDay) return fill("{}-{:02}:{:02}:{:02}", seconds / kDay, seconds / kHour % 24, m, s);
  return seconds >= kHour ? fill("{}:{:02}:{:02}", seconds / kHour, m, s) : fill("{}:{:02}", m, s);
}

std::string span_text(Int seconds) {
  if (seconds < kMinute) return fill("{}s", seconds);
  if (seconds < kHour) return fill("{}m", seconds / kMinute);
  const bool days = seconds >= kDay;
  const Int minor = days ? seconds / kHour % 24 : seconds / kMinute % 60;
  return fill(days ? "{}d" : "{}h", seconds / (days ? kDay : kHour)) +
         (minor == 0 ? "" : fill(days ? " {}h" : " {}m", minor));
}

std::optional<Int> utc_time(Int year, Int month, Int day, Int hour, Int minute, Int second) {
  if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > 31 || hour < 0 || hour > 23 ||
      minute < 0 || minute > 59 || second < 0 || second > 60)
    return std::nullopt;
  const std::chrono::year_month_day date{std::chrono::year(static_cast<int>(year)),
                                         std::chrono::month(static_cast<unsigned>(month)),
                                         std::chrono::day(static_cast<unsigned>(day))};
  if (!date.ok()) return std::nullopt;
  return Int{std::chrono::sys_days(date).time_since_epoch().count()} * kDay + hour * kHour + minute * kMinute + second;
}

std::optional<Int> parse_iso(View text, Int offset) {
  if ((text.size() != 10 && text.size() != 16 && text.size() != 19) || text[4] != '-' || text[7] != '-')
    return std::nullopt;
  const auto number = [&](size_t at, size_t length) {
    return at < text.size() ? to_count(text.substr(at, length)).value_or(-1) : 0;
  };
  const auto time = utc_time(number(0, 4), number(5, 2), number(8, 2), number(11, 2), number(14, 2), number(17, 2));
  return time ? std::optional(*time - offset) : std::nullopt;
}

std::optional<Int> parse_zone(View text) {
  if (one_of(text, {"Z", "z", "UTC", "GMT"})) return 0;
  const bool west = skip(text, "-");
  if (!west && !skip(text, "+")) return std::nullopt;
  const std::string digits = replace_all(text, ":", "");
  const auto value = to_count(digits.size() == 2 ? digits + "00" : digits);
  if (!value || (digits.size() != 2 && digits.size() != 4) || *value > 2359 || *value % 100 > 59) return std::nullopt;
  return (west ? -1 : 1) * (*value / 100 * kHour + *value % 100 * kMinute);
}

std::string iso_text(Int time) { return print(broken_down(time, false), "%Y-%m-%dT%H:%M:%SZ"); }
std::string local_text(Int time, const char* pattern) { return print(broken_down(time, true), pattern); }
Int local_offset(Int time) { return broken_down(time, true).tm_gmtoff; }

}  // namespace cs
