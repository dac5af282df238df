// Timestamps as people and spreadsheets write them.
#pragma once

#include "cluster_status/text/strings.h"

namespace cs::mining {

/// Milliseconds since 1970. A date such as 3/4/2026 has two readings; others have the same one twice, or none.
struct Stamp {
  std::optional<Int> day_first, month_first;
};

Stamp read_stamp(View text);

}  // namespace cs::mining
