// Small string and number helpers. Views point into their argument.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cs {

using Int = std::int64_t;
using View = std::string_view;
using Strings = std::vector<std::string>;
inline constexpr auto npos = View::npos;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_alpha(char c) { return is_upper(c) || (c >= 'a' && c <= 'z'); }
constexpr bool is_word(char c) { return is_alpha(c) || is_digit(c) || c == '_'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// Returns the text before the next `separator` (or all of it) and moves `rest` past both.
inline View take(View& rest, char separator) {
  const size_t at = rest.find(separator);
  const View head = rest.substr(0, at);
  rest.remove_prefix(at == npos ? rest.size() : at + 1);
  return head;
}

/// Like `take` for a line that ends in LF or CRLF.
inline View take_line(View& rest) {
  View line = take(rest, '\n');
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

/// Removes `prefix` from `text`, and says whether it was there.
inline bool skip(View& text, View prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

inline View before(View text, char separator) { return text.substr(0, text.find(separator)); }
inline bool contains(View text, View part) { return text.find(part) != npos; }

template <class Range, class Value>
bool has(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

inline bool one_of(View text, std::initializer_list<View> choices) { return has(choices, text); }

template <class Range, class Test>
bool any(const Range& range, Test test) {
  return std::any_of(std::begin(range), std::end(range), test);
}

/// The first element whose `name` matches, or null.
template <class Range>
auto* named(Range& range, View name) {
  const auto found = std::find_if(range.begin(), range.end(), [&](const auto& item) { return item.name == name; });
  return found == range.end() ? nullptr : &*found;
}

template <class Range>
Int count_of(const Range& range) {
  return static_cast<Int>(range.size());
}

void add_unique(Strings& list, View item);
View trim(View text);
View base_name(View path);
std::string lower(View text);
std::string upper(View text);
std::string repeat(View text, Int times);
std::string replace_all(View text, View from, View to);
std::string join(const Strings& parts, View separator);

/// Every field, empty ones too.
std::vector<View> split(View text, char separator);
/// Trimmed, non-empty items.
Strings split_list(View text, char separator = ',');
/// Items between runs of white space.
Strings split_words(View text);

/// The whole text as a decimal integer of at most 18 digits.
inline std::optional<Int> to_int(View text) {
  const bool negative = skip(text, "-");
  if (text.empty() || text.size() > 18) return std::nullopt;
  Int value = 0;
  for (const char c : text) {
    if (!is_digit(c)) return std::nullopt;
    value = value * 10 + (c - '0');
  }
  return negative ? -value : value;
}

/// An integer from 0 to two thousand million: small enough that sums and products of two cannot overflow.
inline std::optional<Int> to_count(View text) {
  const auto value = to_int(text);
  return value && *value >= 0 && *value <= 2'000'000'000 ? value : std::nullopt;
}

/// The whole text as a finite decimal number.
std::optional<double> to_double(View text);
/// "100", "100M", "1.5G" or "2T" in MiB. A bare number is MiB.
std::optional<Int> to_mebibytes(View text);
/// "512M", "59.8G" or "1.2T".
std::string memory_text(Int mebibytes);

size_t edit_distance(View a, View b);
/// A fast, stable, non-cryptographic digest as 16 hex digits.
std::string digest(View text);

}  // namespace cs
