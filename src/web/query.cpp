#include "cluster_status/web/query.h"

#include <algorithm>

#include <fmt/format.h>

#include "cluster_status/text/errors.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"

namespace cs::web {
namespace {

// Beside its field, "gpus must be a number" is "Must be a number".
std::string without_name(std::string_view text, std::string_view name) {
  const bool had_name = consume_prefix(text, fmt::format("{}: ", name)) ||
                        consume_prefix(text, fmt::format("{} ", name));
  if (!had_name || text.empty()) return std::string(text);
  return to_upper(text.substr(0, 1)) + std::string(text.substr(1));
}

std::string with_parameters(std::string_view path, const net::Parameters& parameters) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : parameters) {
    pairs.push_back(fmt::format("{}={}", url_encode(name), url_encode(value)));
  }
  return fmt::format("{}{}{}", path, pairs.empty() ? "" : "?", join(pairs, "&"));
}

}  // namespace

std::string address_of(std::string_view path, const net::Parameters& parameters) {
  return Query({}).address_with(path, parameters);
}

net::Parameters Query::given_of(const std::vector<std::string>& names) const {
  net::Parameters found;
  for (const std::string& name : names) {
    if (std::string value = value_of(name); !value.empty()) {
      found.emplace_back(name, std::move(value));
    }
  }
  return found;
}

std::string Query::value_of(std::string_view name) const {
  std::string last;
  for (const auto& [given_name, value] : given_) {
    if (given_name == name) {
      last = value;
    }
  }
  return last;
}

bool Query::check(std::string_view name, const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const UsageError& error) {
    add_mistake(name, error.what());
    return false;
  }
}

void Query::read(std::string_view name, const std::function<void(const std::string&)>& take) {
  const std::string value = value_of(name);
  if (!value.empty()) {
    check(name, [&] { take(value); });
  }
}

void Query::add_mistake(std::string_view name, std::string text) {
  if (std::ranges::find(mistakes_, name, &Mistake::parameter) != mistakes_.end()) return;
  if (!text.starts_with(name)) {
    text = fmt::format("{}: {}", name, text);
  }
  mistakes_.push_back({.parameter = std::string(name), .text = std::move(text)});
}

void Query::refuse_mistakes() const {
  if (!mistakes_.empty()) {
    throw UsageError(mistakes_.front().text);
  }
}

void Query::fill(html::Field& field) {
  if (field.value.empty()) {
    field.value = first_non_empty({value_of(field.name), field.usual});
  }
  const auto mistake = std::ranges::find(mistakes_, field.name, &Mistake::parameter);
  if (mistake != mistakes_.end() && field.kind != html::Field::Kind::Hidden) {
    field.error = without_name(mistake->text, field.name);
    mistake->is_shown = true;
  }
}

std::string Query::form_html(html::Form form) {
  if (!value_of(kClusterParameter).empty()) {
    form.fields.push_back({.kind = html::Field::Kind::Hidden, .name = kClusterParameter});
  }
  for (html::Field& field : form.fields) {
    fill(field);
  }
  for (html::Field& field : form.more_fields) {
    fill(field);
  }
  return html::form(form);
}

std::string Query::address_with(std::string_view path, const net::Parameters& changes) const {
  net::Parameters parameters = given_;
  for (const auto& change : changes) {
    std::erase_if(parameters, [&](const auto& given) { return given.first == change.first; });
    if (!change.second.empty()) {
      parameters.push_back(change);
    }
  }
  return with_parameters(path, parameters);
}

}  // namespace cs::web
