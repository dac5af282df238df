// Bracketed lists of hosts and of numbers.
#pragma once

#include "cluster_status/text/strings.h"

namespace cs {

/// Like `take` for a comma, but commas inside () and [] stay.
View take_item(View& rest);
/// "a[1-2],b" gives a1, a2, b. Stops at 200,000 names.
Strings expand_hosts(View list);
/// How many numbers "1-9:2,20%4" names; the throttle after % is ignored.
Int count_range(View ranges);
/// The numbers themselves. Stops at `limit`.
std::vector<Int> expand_range(View ranges, size_t limit = 4096);

}  // namespace cs
