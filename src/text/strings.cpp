#include "cluster_status/text/strings.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"

namespace cs {

size_t count_parts(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string_view::npos;
       at = text.find(part, at + part.size())) {
    ++count;
  }
  return count;
}

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return text.starts_with(prefix); });
}

bool equals_any(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

bool has_only_word_characters(std::string_view text, std::string_view others) {
  return std::ranges::all_of(text, [&](char c) { return is_word(c) || contains(others, c); });
}

void add_unique(std::vector<std::string>& list, std::string_view item) {
  if (std::ranges::find(list, item) == list.end()) {
    list.emplace_back(item);
  }
}

std::string_view first_non_empty(std::initializer_list<std::string_view> texts) {
  for (const std::string_view text : texts) {
    if (!text.empty()) return text;
  }
  return {};
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_space(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

std::string_view base_name(std::string_view path) { return after_last(path, '/'); }

std::string to_lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (is_upper(c)) {
      c = static_cast<char>(c - 'A' + 'a');
    }
  }
  return result;
}

std::string to_upper(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (is_lower(c)) {
      c = static_cast<char>(c - 'a' + 'A');
    }
  }
  return result;
}

std::string in_mid_sentence(std::string_view text) {
  return text.empty() ? "" : to_lower(text.substr(0, 1)).append(text.substr(1));
}

std::string repeat(std::string_view text, int64_t times) {
  std::string result;
  for (int64_t i = 0; i < times; ++i) {
    result += text;
  }
  return result;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result += text.substr(0, at);
    result += to;
    text.remove_prefix(at + from.size());
  }
  result += text;
  return result;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string result;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) {
      result += separator;
    }
    result += parts[i];
  }
  return result;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> fields;
  while (contains(text, separator)) {
    fields.push_back(take_until(text, separator));
  }
  fields.push_back(text);
  return fields;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(take_line(text));
  }
  return lines;
}

std::vector<std::string> split_list(std::string_view text, char separator) {
  std::vector<std::string> items;
  while (!text.empty()) {
    const std::string_view item = trim(take_until(text, separator));
    if (!item.empty()) {
      items.emplace_back(item);
    }
  }
  return items;
}

std::vector<std::string> split_words(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace_if(spaced, is_space, ' ');
  return split_list(spaced, ' ');
}

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (const char c : a) {
    size_t diagonal = row[0];
    ++row[0];
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t substitution = diagonal + (c == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({row[j] + 1, row[j - 1] + 1, substitution});
    }
  }
  return row.back();
}

std::string_view closest_match(std::string_view typed,
                               const std::vector<std::string_view>& choices) {
  constexpr size_t kLongestCompared = 64;
  const std::string_view start = typed.substr(0, kLongestCompared);
  return *std::ranges::min_element(
      choices, {}, [&](std::string_view choice) { return edit_distance(start, choice); });
}

std::string digest(std::string_view text) {
  constexpr size_t kLongText = 1'000'000;
  const auto mix = [](uint64_t& hash, uint64_t word) {
    hash = (hash ^ word) * 0xff51afd7ed558ccdULL;
    hash ^= hash >> 32;
  };
  const auto take_word = [&] {
    uint64_t word = 0;
    std::memcpy(&word, text.data(), sizeof word);
    text.remove_prefix(sizeof word);
    return word;
  };

  uint64_t hash = 0x9e3779b97f4a7c15ULL ^ text.size();
  if (text.size() >= kLongText) {
    // A processor works on these side by side.
    std::array<uint64_t, 4> lanes{1, 2, 3, 4};
    while (text.size() >= sizeof lanes) {
      mix(lanes[0], take_word());
      mix(lanes[1], take_word());
      mix(lanes[2], take_word());
      mix(lanes[3], take_word());
    }
    for (const uint64_t lane : lanes) {
      mix(hash, lane);
    }
  }
  while (text.size() >= sizeof(uint64_t)) {
    mix(hash, take_word());
  }
  for (const char c : text) {
    mix(hash, static_cast<unsigned char>(c));
  }
  mix(hash, 0);

  // The lowest digits come first, so that a prefix of the digest is well mixed too.
  std::string digits = fmt::format("{:016x}", hash);
  std::ranges::reverse(digits);
  return digits;
}

}  // namespace cs
