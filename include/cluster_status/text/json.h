// JSON through nlohmann/json, which is compiled only once. Neither building nor reading throws.
#pragma once

#include <concepts>
#include <memory>
#include <utility>

#include "cluster_status/text/strings.h"

namespace cs {

/// A look into a `Json` that must outlive it. What is missing or of another type reads as empty.
class JsonView {
 public:
  JsonView operator[](View key) const;
  bool is_object() const;
  bool is_true() const;
  std::string text() const;
  /// A number, or a string that holds one.
  std::optional<double> real() const;
  std::optional<Int> integer() const;
  std::vector<JsonView> items() const;
  std::vector<std::pair<std::string, JsonView>> members() const;

 private:
  friend class Json;
  explicit JsonView(const void* value) : value_(value) {}
  const void* value_;
};

class Json {
 public:
  Json();
  Json(bool value);
  Json(Int value);
  Json(double value);
  Json(View value);
  Json(const char* value) : Json(View(value)) {}
  Json(const std::string& value) : Json(View(value)) {}
  Json(const Strings& values);
  template <std::integral T>
  Json(T value) : Json(static_cast<Int>(value)) {}
  /// Unknown becomes null.
  template <class T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}
  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(Json other) noexcept;
  ~Json();

  static Json object(std::initializer_list<std::pair<View, Json>> members = {});
  static Json array();
  template <class Range, class Convert>
  static Json array(const Range& range, Convert convert) {
    Json list = array();
    for (const auto& item : range) list.push(convert(item));
    return list;
  }
  /// Null when the text is not JSON, or is nested deeper than 64. Members named in `unread` are left out, at any depth.
  static Json parse(View text, std::initializer_list<View> unread = {});

  Json& set(View key, Json value);
  Json& push(Json value);
  JsonView view() const;
  /// One line, or indented. Invalid UTF-8 becomes U+FFFD.
  std::string dump(int indent = -1) const;

 private:
  struct Value;
  std::unique_ptr<Value> value_;
};

}  // namespace cs
