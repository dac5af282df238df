// The types of time that the whole program uses, and their written forms.

#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cs {

// NOLINTBEGIN(misc-unused-using-decls)
using namespace std::chrono_literals;
using std::chrono::days;
using std::chrono::hours;
using std::chrono::milliseconds;
using std::chrono::minutes;
using std::chrono::seconds;
using std::chrono::sys_seconds;
// NOLINTEND(misc-unused-using-decls)
using sys_milliseconds = std::chrono::sys_time<milliseconds>;

/// Drops the fraction of a second.
constexpr seconds whole_seconds(milliseconds duration) {
  return std::chrono::duration_cast<seconds>(duration);
}
constexpr sys_seconds whole_seconds(sys_milliseconds time) {
  return std::chrono::time_point_cast<seconds>(time);
}

/// To and from seconds since 1970.
constexpr int64_t to_unix(sys_seconds time) { return time.time_since_epoch().count(); }
constexpr sys_seconds from_unix(int64_t count) { return sys_seconds(seconds(count)); }

/// M, M:S, H:M:S, D-H, D-H:M or D-H:M:S. A word such as UNLIMITED or INVALID is no number.
std::optional<seconds> parse_clock(std::string_view text);

/// "90s", "15m", "1h30m", "2d" or "1w". A bare number is seconds, and anything with a colon or a
/// dash is read by `parse_clock`.
std::optional<seconds> parse_duration(std::string_view text);

/// "0:04", "1:23:45" or "2-00:00:00".
std::string format_clock(seconds duration);
/// "0:25:00", for a limit that the user is to type: "25:00" could be read as 25 hours.
std::string format_clock_with_hours(seconds duration);

/// "45s", "25m", "1h 23m" or "2d 4h".
std::string format_duration(seconds duration);

/// Midnight in UTC. Nothing for a date that does not exist.
std::optional<sys_seconds> make_date(int64_t year, int64_t month, int64_t day);

/// The time since midnight. Nothing for a time that does not exist.
std::optional<seconds> make_time_of_day(int64_t hour, int64_t minute, int64_t second);

/// YYYY-MM-DD, optionally with THH:MM[:SS], in a zone that is `utc_offset` east of UTC.
std::optional<sys_seconds> parse_iso(std::string_view text, seconds utc_offset);

/// Seconds since 1970, up to the year 9999.
std::optional<sys_seconds> parse_unix_time(std::string_view text);

/// "Jan" to "Dec", as 1 to 12.
std::optional<int64_t> parse_month(std::string_view name);

/// "HH:MM" or "HH:MM:SS", as the time since midnight.
std::optional<seconds> parse_time_of_day(std::string_view text);

/// "+0530", "-08:00", "+02" or "Z", as the offset east of UTC.
std::optional<seconds> parse_zone(std::string_view text);

/// A date or a time in this machine's zone, "today", or a time ago such as "7d". Throws
/// `UsageError`, naming the parameter.
sys_seconds require_moment(std::string_view name, std::string_view text, sys_seconds now);

/// "2026-01-05T08:00:00Z".
std::string format_iso(sys_seconds time);

/// The C library reads the zone once. A program that keeps running calls this to follow a change.
void reload_time_zone();

/// As strftime does, in this machine's zone.
std::string format_local(sys_seconds time, const char* pattern);

/// How far this machine's zone is east of UTC at that time.
seconds local_offset(sys_seconds time);

/// What a clock on the wall here shows, as the time since it showed 1970-01-01 00:00.
seconds local_time_since_epoch(sys_seconds time);

}  // namespace cs
