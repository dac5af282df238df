#pragma once

#include <optional>
#include <string_view>

#include "cluster_status/text/time.h"

namespace cs::mining {

/// A date such as 3/4/2026 has two readings. Any other has the same one twice, or none.
struct Timestamp {
  std::optional<sys_milliseconds> day_first;
  std::optional<sys_milliseconds> month_first;
};

/// As people and spreadsheets write them. Without a zone, it is in UTC.
Timestamp read_timestamp(std::string_view text);

}  // namespace cs::mining
