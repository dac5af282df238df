// The forms of LSF's times.

#pragma once

#include <optional>
#include <string_view>

#include "cluster_status/text/time.h"

namespace cs::lsf {

/// "1440.0".
std::optional<seconds> parse_minutes(std::string_view text);

/// A job's limit: minutes, perhaps with "/HOST" after them, or "24:00:00".
std::optional<seconds> parse_run_limit(std::string_view text);

/// "79 second(s)" or "00:01:19".
std::optional<seconds> parse_run_time(std::string_view text);

/// "Dec 25 12:40", in a zone that is `utc_offset` east of UTC. Seconds, a year and a letter may
/// follow. Without a year, it is the last such moment up to `latest`.
std::optional<sys_seconds> parse_moment(std::string_view text, seconds utc_offset,
                                        sys_seconds latest);

}  // namespace cs::lsf
