// Bracketed lists of hosts and of numbers.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cs {

inline constexpr size_t kMostHosts = 200'000;

/// Like `take_until` for a comma, but commas inside () and [] stay.
std::string_view take_list_item(std::string_view& rest);

/// "a[1-2],b" gives a1, a2 and b. Stops at `kMostHosts`.
std::vector<std::string> expand_hosts(std::string_view list);

/// How many numbers "1-9:2,20%4" names. The throttle after % is ignored.
int64_t count_range(std::string_view ranges);

/// The numbers themselves. Stops at `limit`.
std::vector<int64_t> expand_range(std::string_view ranges, size_t limit = 4096);

/// The other way round: 1, 4 and 5 give "1,4-5". They may come in any order.
std::string format_range(std::vector<int64_t> numbers);

/// Takes "host" or "[::1]" off the front of an address, and leaves its port.
std::string_view take_host(std::string_view& address);

}  // namespace cs
