#pragma once

#include <optional>
#include <string_view>

#include "cluster_status/text/time.h"

namespace cs {

/// A length of time as people write it: "90", "5m", "1h30m", "1.5 hours", "2 years" or "10:00". A
/// bare number counts in `unit`. Where that is a day or more, "m" is a month, and else a minute.
std::optional<seconds> parse_typed_time(std::string_view text, seconds unit);

}  // namespace cs
