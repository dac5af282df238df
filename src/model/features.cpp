#include "cluster_status/model/fit.h"

namespace cs {
namespace {

bool has_feature(View features, View name) {
  while (!features.empty()) {
    if (take(features, ',') == name) return true;
  }
  return false;
}

// Slurm reads from left to right: & does not bind tighter than |.
std::optional<bool> evaluate(View& rest, View features, int depth) {
  bool value = true;
  for (char join_by = '&';;) {
    std::optional<bool> term;
    if (skip(rest, "(")) {
      if (depth < 8) term = evaluate(rest, features, depth + 1);
      if (!skip(rest, ")")) return std::nullopt;
    } else {
      const View name = rest.substr(0, rest.find_first_of("&|,()"));
      rest.remove_prefix(name.size());
      if (!name.empty()) term = has_feature(features, name);
    }
    if (!term) return std::nullopt;
    value = join_by == '|' ? value || *term : value && *term;
    if (rest.empty() || rest.front() == ')') return value;
    join_by = rest.front();
    rest.remove_prefix(1);
  }
}

}  // namespace

std::optional<bool> features_match(View constraint, View features) {
  if (constraint.empty()) return true;
  if (constraint.find_first_of("[]*!") != npos) return std::nullopt;
  const auto value = evaluate(constraint, features, 0);
  return constraint.empty() ? value : std::nullopt;
}

}  // namespace cs
