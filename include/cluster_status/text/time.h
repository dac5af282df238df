// Durations and calendar times. Durations are seconds; instants are seconds since 1970.
#pragma once

#include "cluster_status/text/strings.h"

namespace cs {

inline constexpr Int kMinute = 60;
inline constexpr Int kHour = 3600;
inline constexpr Int kDay = 86400;

/// M, M:S, H:M:S, D-H, D-H:M or D-H:M:S. A word such as UNLIMITED or INVALID is no number.
std::optional<Int> parse_clock(View text);
/// "90s", "15m", "1h30m", "2d", "1w"; a bare number is seconds; anything with a colon is a `parse_clock`.
std::optional<Int> parse_span(View text);
/// "0:04", "1:23:45", "2-00:00:00".
std::string clock_text(Int seconds);
/// "45s", "25m", "1h 23m", "2d 4h".
std::string span_text(Int seconds);

/// Nothing for a date or time that does not exist.
std::optional<Int> utc_time(Int year, Int month, Int day, Int hour = 0, Int minute = 0, Int second = 0);
/// YYYY-MM-DD, optionally with THH:MM[:SS], in a zone `offset` seconds east of UTC.
std::optional<Int> parse_iso(View text, Int offset);
/// "+0530", "-08:00", "+02" or "Z", in seconds east of UTC.
std::optional<Int> parse_zone(View text);
/// "2026-01-05T08:00:00Z".
std::string iso_text(Int time);
/// strftime in this machine's zone.
std::string local_text(Int time, const char* pattern);
/// Seconds east of UTC in this machine's zone.
Int local_offset(Int time);

}  // namespace cs
