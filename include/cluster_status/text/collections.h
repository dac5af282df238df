// Searches that C++20's library does not have yet.

#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace cs {

/// Whether an element equals `value`. For a part of a text, see strings.h.
template <class Range, class Value,
          class = std::enable_if_t<!std::is_convertible_v<Range, std::string_view>>>
bool contains(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

template <class Value>
bool is_one_of(const Value& value, std::initializer_list<std::type_identity_t<Value>> choices) {
  return contains(choices, value);
}

/// The first element whose `name` matches, or null.
template <class Range>
auto* find_by_name(Range& range, std::string_view name) {
  const auto found =
      std::ranges::find_if(range, [&](const auto& item) { return item.name == name; });
  return found == range.end() ? nullptr : &*found;
}

/// The `name` of each element.
template <class Range>
std::vector<std::string> names_of(const Range& range) {
  std::vector<std::string> names;
  names.reserve(range.size());
  for (const auto& item : range) {
    names.emplace_back(item.name);
  }
  return names;
}

/// The value under `key`, or null.
template <class Map, class Key>
auto* find_value(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

template <class Item>
void append(std::vector<Item>& list, const std::vector<Item>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

/// The size as a signed number, of the same type on every platform.
template <class Range>
int64_t count_of(const Range& range) {
  return static_cast<int64_t>(range.size());
}

}  // namespace cs
