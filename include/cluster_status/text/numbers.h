// Numbers and sizes in text. Each parser reads its whole argument, or gives nothing.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cluster_status/text/strings.h"

namespace cs {

/// Small enough that neither the sum nor the product of two counts can overflow.
inline constexpr int64_t kLargestCount = 2'000'000'000;

/// A decimal integer of at most 18 digits.
inline std::optional<int64_t> parse_int(std::string_view text) {
  const bool negative = consume_prefix(text, "-");
  if (text.empty() || text.size() > 18) return std::nullopt;
  int64_t value = 0;
  for (const char c : text) {
    if (!is_digit(c)) return std::nullopt;
    value = value * 10 + (c - '0');
  }
  return negative ? -value : value;
}

/// An integer from 0 to `kLargestCount`.
inline std::optional<int64_t> parse_count(std::string_view text) {
  const auto value = parse_int(text);
  if (!value || *value < 0 || *value > kLargestCount) return std::nullopt;
  return value;
}

/// A finite decimal number.
std::optional<double> parse_double(std::string_view text);

/// "100", "100M", "1.5G" or "2T" in MiB. A bare number is MiB.
std::optional<int64_t> parse_mebibytes(std::string_view text);

/// The value of a flag or of a page's parameter. Throws `UsageError`, naming it.
int64_t require_whole_number(std::string_view name, std::string_view text, int64_t least,
                             int64_t most);

/// "512M", "59.8G" or "1.2T".
std::string format_memory(int64_t mebibytes);

/// "1 node" or "2 nodes".
std::string format_count(int64_t count, std::string_view noun);

/// For an `a` from 0 and a `b` from 1.
constexpr int64_t divide_rounding_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

}  // namespace cs
