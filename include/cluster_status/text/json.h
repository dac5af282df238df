// Teaches nlohmann/json our optional values and times, and reads JSON that other programs wrote.

#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

namespace nlohmann {

/// An unknown value is null.
template <class Value>
struct adl_serializer<std::optional<Value>> {
  static void to_json(ordered_json& json, const std::optional<Value>& value) {
    if (value) {
      json = *value;
    } else {
      json = nullptr;
    }
  }

  static void from_json(const ordered_json& json, std::optional<Value>& value) {
    if (json.is_null()) {
      value.reset();
    } else {
      value = json.get<Value>();
    }
  }
};

/// A duration is a count of its own unit.
template <class Rep, class Period>
struct adl_serializer<std::chrono::duration<Rep, Period>> {
  static void to_json(ordered_json& json, std::chrono::duration<Rep, Period> value) {
    json = value.count();
  }

  static void from_json(const ordered_json& json, std::chrono::duration<Rep, Period>& value) {
    // Arithmetic on what a damaged file holds must not overflow.
    constexpr double kLargest = 1e15;
    const double count = std::clamp(json.get<double>(), -kLargest, kLargest);
    value = std::chrono::duration<Rep, Period>(static_cast<Rep>(count));
  }
};

/// A moment is the duration since 1970.
template <class Duration>
struct adl_serializer<std::chrono::sys_time<Duration>> {
  static void to_json(ordered_json& json, std::chrono::sys_time<Duration> value) {
    json = value.time_since_epoch();
  }

  static void from_json(const ordered_json& json, std::chrono::sys_time<Duration>& value) {
    value = std::chrono::sys_time<Duration>(json.get<Duration>());
  }
};

}  // namespace nlohmann

namespace cs {

using nlohmann::ordered_json;

/// The text and a line feed. Names on a cluster need not be UTF-8, so bad bytes become U+FFFD.
std::string to_json_line(const ordered_json& json, int indent = -1);

/// Null in place of an empty text.
ordered_json text_or_null(std::string_view text);

/// Null when the text is not JSON, or is nested deeper than 64. Members named in `unread` are left
/// out at any depth, which saves the time to build them.
ordered_json parse_outside_json(std::string_view text,
                                std::initializer_list<std::string_view> unread = {});

/// The member, or null when `json` is no object or lacks it.
const ordered_json& member_of(const ordered_json& json, const char* key);

/// A number, or a string that holds one: exporters and agents write both.
std::optional<double> as_number(const ordered_json& json);
std::optional<int64_t> as_integer(const ordered_json& json);

/// Empty for anything but a string.
std::string as_text(const ordered_json& json);

}  // namespace cs
