#include "cluster_status/text/json.h"

#include <cmath>

#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs {
namespace {

// Copying a tree recurses, so the depth of one from outside must be bounded.
bool is_nested_too_deep(std::string_view text) {
  constexpr int kDeepest = 64;
  int depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (c == '\\') {
        ++i;
      }
    } else if (c == '[' || c == '{') {
      ++depth;
      if (depth > kDeepest) return true;
    } else if (c == ']' || c == '}') {
      --depth;
    }
  }
  return false;
}

}  // namespace

std::string to_json_line(const ordered_json& json, int indent) {
  std::string text =
      json.dump(indent, ' ', /*ensure_ascii=*/false, ordered_json::error_handler_t::replace);
  text += '\n';
  return text;
}

ordered_json text_or_null(std::string_view text) {
  if (text.empty()) return nullptr;
  return text;
}

ordered_json parse_outside_json(std::string_view text,
                                std::initializer_list<std::string_view> unread) {
  if (is_nested_too_deep(text)) return nullptr;
  ordered_json::parser_callback_t is_wanted;
  if (unread.size() > 0) {
    is_wanted = [&](int /*depth*/, ordered_json::parse_event_t event, const ordered_json& key) {
      return event != ordered_json::parse_event_t::key ||
             !equals_any(key.get_ref<const std::string&>(), unread);
    };
  }
  ordered_json json = ordered_json::parse(text, is_wanted, /*allow_exceptions=*/false);
  if (json.is_discarded()) return nullptr;
  return json;
}

const ordered_json& member_of(const ordered_json& json, const char* key) {
  static const ordered_json kNull;
  const auto found = json.find(key);
  return found == json.end() ? kNull : *found;
}

std::optional<double> as_number(const ordered_json& json) {
  if (json.is_number()) return json.get<double>();
  return parse_double(as_text(json));
}

std::optional<int64_t> as_integer(const ordered_json& json) {
  // Past this, a double no longer holds every integer.
  constexpr double kLargestExact = 9e15;
  const auto value = as_number(json);
  if (!value || std::fabs(*value) >= kLargestExact) return std::nullopt;
  return static_cast<int64_t>(*value);
}

std::string as_text(const ordered_json& json) {
  return json.is_string() ? json.get<std::string>() : "";
}

}  // namespace cs
