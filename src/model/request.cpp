#include "cluster_status/model/request.h"

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs {
namespace {

constexpr int kDeepestConstraint = 8;

std::optional<bool> evaluate_constraint(std::string_view& rest, std::string_view features,
                                        int depth);

// A feature's name, or an expression in parentheses.
std::optional<bool> evaluate_term(std::string_view& rest, std::string_view features, int depth) {
  if (consume_prefix(rest, "(")) {
    if (depth >= kDeepestConstraint) return std::nullopt;
    const auto value = evaluate_constraint(rest, features, depth + 1);
    return consume_prefix(rest, ")") ? value : std::nullopt;
  }
  const std::string_view name = take_while(rest, [](char c) { return !contains("&|,()", c); });
  if (name.empty()) return std::nullopt;
  return contains(split(features, ','), name);
}

// From left to right: & does not bind tighter than |. A comma is another &.
std::optional<bool> evaluate_constraint(std::string_view& rest, std::string_view features,
                                        int depth) {
  bool value = true;
  char operation = '&';
  while (const auto term = evaluate_term(rest, features, depth)) {
    if (operation == '|') {
      value = value || *term;
    } else {
      value = value && *term;
    }
    if (rest.empty() || rest.front() == ')') return value;
    operation = rest.front();
    rest.remove_prefix(1);
  }
  return std::nullopt;
}

}  // namespace

std::optional<bool> features_match(std::string_view constraint, std::string_view features) {
  if (constraint.empty()) return true;
  if (constraint.find_first_of("[]*!") != std::string_view::npos) return std::nullopt;
  std::string_view rest = constraint;
  const auto value = evaluate_constraint(rest, features, 0);
  return rest.empty() ? value : std::nullopt;
}

}  // namespace cs
