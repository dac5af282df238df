// Tokenizing and small edits of ASCII text. A returned view points into the argument.

#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace cs {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_alpha(char c) { return is_upper(c) || is_lower(c); }
constexpr bool is_word(char c) { return is_alpha(c) || is_digit(c) || c == '_'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_ascii(char c) { return (c & 0x80) == 0; }

/// Returns the text before the next `separator` (or all of it), and moves `rest` past both.
inline std::string_view take_until(std::string_view& rest, char separator) {
  const size_t at = rest.find(separator);
  const std::string_view head = rest.substr(0, at);
  rest.remove_prefix(at == std::string_view::npos ? rest.size() : at + 1);
  return head;
}

/// Like `take_until`, for a line that ends in LF or CRLF.
inline std::string_view take_line(std::string_view& rest) {
  std::string_view line = take_until(rest, '\n');
  if (line.ends_with('\r')) {
    line.remove_suffix(1);
  }
  return line;
}

/// Returns the leading characters that pass the test, and moves `rest` past them.
template <class Test>
std::string_view take_while(std::string_view& rest, Test test) {
  size_t length = 0;
  while (length < rest.size() && test(rest[length])) {
    ++length;
  }
  const std::string_view head = rest.substr(0, length);
  rest.remove_prefix(length);
  return head;
}

/// Returns the next run of characters that are no white space, and moves `rest` past it.
inline std::string_view take_word(std::string_view& rest) {
  take_while(rest, is_space);
  return take_while(rest, [](char c) { return !is_space(c); });
}

/// Removes `prefix` from `text`, and says whether it was there.
inline bool consume_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Removes `suffix` from `text`, and says whether it was there.
inline bool consume_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

/// The text before the first `separator`, or all of it.
inline std::string_view before(std::string_view text, char separator) {
  return text.substr(0, text.find(separator));
}
/// The text after the last `separator`, or all of it.
inline std::string_view after_last(std::string_view text, char separator) {
  return text.substr(text.rfind(separator) + 1);
}

/// All from the start of `first` to the end of `last`, which are views into one text.
inline std::string_view text_from_to(std::string_view first, std::string_view last) {
  return {first.data(), static_cast<size_t>(last.data() - first.data()) + last.size()};
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
inline bool contains(std::string_view text, char c) {
  return text.find(c) != std::string_view::npos;
}
/// How often a part that is not empty is in the text.
size_t count_parts(std::string_view text, std::string_view part);
bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts);
bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes);
bool equals_any(std::string_view text, std::initializer_list<std::string_view> choices);
/// Whether it has only letters, digits, underscores and the characters in `others`.
bool has_only_word_characters(std::string_view text, std::string_view others);

void add_unique(std::vector<std::string>& list, std::string_view item);
/// The first that is not empty, if any.
std::string_view first_non_empty(std::initializer_list<std::string_view> texts);

std::string_view trim(std::string_view text);
std::string_view base_name(std::string_view path);
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
/// With its first letter in lower case.
std::string in_mid_sentence(std::string_view text);
std::string repeat(std::string_view text, int64_t times);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// Every field, empty ones too.
std::vector<std::string_view> split(std::string_view text, char separator);
/// Lines without their LF or CRLF.
std::vector<std::string_view> split_lines(std::string_view text);
/// Trimmed items, without the empty ones.
std::vector<std::string> split_list(std::string_view text, char separator = ',');
/// Items between runs of white space.
std::vector<std::string> split_words(std::string_view text);

size_t edit_distance(std::string_view a, std::string_view b);
/// The first of the choices that `typed` most resembles. There is at least one choice.
std::string_view closest_match(std::string_view typed,
                               const std::vector<std::string_view>& choices);

/// A fast, stable, non-cryptographic digest as 16 hex digits.
std::string digest(std::string_view text);

}  // namespace cs
