#include "typed_time.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs {
namespace {

struct TimeUnit {
  /// In the singular.
  std::array<std::string_view, 3> spellings;
  seconds length;
};

// A month and a year are taken at their longest, so that a history is never cut short.
constexpr auto kTimeUnits = std::to_array<TimeUnit>({
    {{"s", "sec", "second"}, 1s},
    {{"m", "min", "minute"}, 1min},
    {{"h", "hr", "hour"}, 1h},
    {{"d", "dy", "day"}, days(1)},
    {{"w", "wk", "week"}, days(7)},
    {{"mo", "mon", "month"}, days(31)},
    {{"y", "yr", "year"}, days(366)},
});

std::optional<seconds> length_of_unit(std::string_view word, seconds bare_unit) {
  if (word == "m" && bare_unit >= days(1)) {
    word = "month";
  }
  // "ms" is no plural.
  if (word.size() > 2) {
    consume_suffix(word, "s");
  }
  for (const TimeUnit& unit : kTimeUnits) {
    if (contains(unit.spellings, word)) return unit.length;
  }
  return std::nullopt;
}

}  // namespace

std::optional<seconds> parse_typed_time(std::string_view text, seconds unit) {
  constexpr double kLongest = 1e12;
  // "1-2" would be read as a day and two hours.
  if (contains(text, '-') || text.empty()) return std::nullopt;
  if (contains(text, ':')) return unit == 1s ? parse_clock(text) : std::nullopt;
  // "1.000" is a thousand in much of the world, so a bare number must be whole.
  if (const auto bare = parse_int(text)) {
    return seconds(std::llround(
        std::min(static_cast<double>(*bare) * static_cast<double>(unit.count()), kLongest)));
  }

  const std::string lower = to_lower(text);
  std::string_view rest = lower;
  double total = 0;
  while (!rest.empty()) {
    const std::string_view digits =
        take_while(rest, [](char c) { return is_digit(c) || c == '.'; });
    take_while(rest, is_space);
    const auto length = length_of_unit(take_while(rest, is_alpha), unit);
    take_while(rest, is_space);
    const auto number = parse_double(digits);
    const bool may_be_thousands = contains(digits, '.') && after_last(digits, '.').size() == 3;
    if (!number || !length || may_be_thousands) return std::nullopt;
    total += *number * static_cast<double>(length->count());
  }
  return seconds(std::llround(std::min(total, kLongest)));
}

}  // namespace cs
