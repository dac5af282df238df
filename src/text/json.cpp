#include "cluster_status/text/json.h"

#include <nlohmann/json.hpp>

namespace cs {
namespace {

using Tree = nlohmann::ordered_json;

const Tree& tree(const void* value) {
  static const Tree null;
  return value == nullptr ? null : *static_cast<const Tree*>(value);
}

// Copying a tree recurses, so depth from outside must be bounded.
bool too_deep(View text) {
  int depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') quoted = !quoted;
    if (quoted) {
      if (c == '\\') ++i;
    } else if (c == '[' || c == '{') {
      if (++depth > 64) return true;
    } else if (c == ']' || c == '}') {
      --depth;
    }
  }
  return false;
}

}  // namespace

struct Json::Value {  // NOLINT(bugprone-exception-escape): nlohmann's null constructor cannot throw.
  Tree tree;
};

Json::Json() : value_(std::make_unique<Value>()) {}
Json::Json(bool value) : Json() { value_->tree = value; }
Json::Json(Int value) : Json() { value_->tree = value; }
Json::Json(double value) : Json() { value_->tree = value; }
Json::Json(View value) : Json() { value_->tree = std::string(value); }
Json::Json(const Strings& values) : Json() { value_->tree = values; }
Json::Json(const Json& other) : value_(std::make_unique<Value>(*other.value_)) {}
Json::Json(Json&& other) noexcept = default;
Json::~Json() = default;

Json& Json::operator=(Json other) noexcept {
  value_.swap(other.value_);
  return *this;
}

Json Json::object(std::initializer_list<std::pair<View, Json>> members) {
  Json json;
  json.value_->tree = Tree::object();
  // The members are a vector with constant keys, which copies whole subtrees whenever it grows.
  json.value_->tree.get_ref<Tree::object_t&>().reserve(members.size() + 4);
  for (const auto& [key, value] : members) json.value_->tree[std::string(key)] = value.value_->tree;
  return json;
}

Json Json::array() {
  Json json;
  json.value_->tree = Tree::array();
  return json;
}

Json Json::parse(View text, std::initializer_list<View> unread) {
  Json json;
  if (too_deep(text)) return json;
  const auto wanted = [&](int /*depth*/, Tree::parse_event_t event, const Tree& key) {
    return event != Tree::parse_event_t::key || !one_of(key.get_ref<const std::string&>(), unread);
  };
  Tree parsed =
      Tree::parse(text.begin(), text.end(), unread.size() == 0 ? nullptr : Tree::parser_callback_t(wanted), false);
  if (!parsed.is_discarded()) json.value_->tree = std::move(parsed);
  return json;
}

Json& Json::set(View key, Json value) {
  value_->tree[std::string(key)] = std::move(value.value_->tree);
  return *this;
}

Json& Json::push(Json value) {
  value_->tree.push_back(std::move(value.value_->tree));
  return *this;
}

JsonView Json::view() const { return JsonView(&value_->tree); }
std::string Json::dump(int indent) const {
  return value_->tree.dump(indent, ' ', false, Tree::error_handler_t::replace);
}

JsonView JsonView::operator[](View key) const {
  const auto found = tree(value_).find(std::string(key));
  return JsonView(found == tree(value_).end() ? nullptr : &*found);
}

bool JsonView::is_object() const { return tree(value_).is_object(); }
bool JsonView::is_true() const { return tree(value_).is_boolean() && tree(value_).get<bool>(); }
std::string JsonView::text() const { return tree(value_).is_string() ? tree(value_).get<std::string>() : ""; }

std::optional<double> JsonView::real() const {
  return tree(value_).is_number() ? tree(value_).get<double>() : to_double(text());
}

std::optional<Int> JsonView::integer() const {
  const auto value = real();
  if (!value || !(*value > -9e15 && *value < 9e15)) return std::nullopt;
  return static_cast<Int>(*value);
}

std::vector<JsonView> JsonView::items() const {
  std::vector<JsonView> items;
  if (!tree(value_).is_array()) return items;
  for (const auto& item : tree(value_)) items.push_back(JsonView(&item));
  return items;
}

std::vector<std::pair<std::string, JsonView>> JsonView::members() const {
  std::vector<std::pair<std::string, JsonView>> members;
  if (!is_object()) return members;
  for (auto it = tree(value_).begin(); it != tree(value_).end(); ++it) members.emplace_back(it.key(), JsonView(&*it));
  return members;
}

}  // namespace cs
