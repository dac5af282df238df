// Forms that ask for the same page again, so that each view has an address.

#pragma once

#include <string>
#include <vector>

namespace cs::html {

struct Choice {
  std::string value;
  /// Empty shows the value.
  std::string label;
};

struct Field {
  enum class Kind {
    Text,
    /// Its choices are suggestions.
    Search,
    Number,
    Date,
    /// One of its choices.
    List,
    /// "0" or "1".
    Switch,
    Hidden
  };

  Kind kind = Kind::Text;
  /// Its parameter's.
  std::string name;
  std::string label;
  /// What leaving the parameter out means.
  std::string usual;
  /// Any value is shown as it is, also one that the kind of control could not have given.
  std::string value;
  std::vector<Choice> choices;
  std::string placeholder;
  std::string hint;
  /// What is wrong with the value.
  std::string error;
};

struct Form {
  /// What it is for, for those who cannot see it.
  std::string label;
  std::string button = "Show";
  /// The id of the element to scroll to, once it is sent. It may be empty.
  std::string anchor;
  std::vector<Field> fields;
  /// These are folded away, unless one has an error.
  std::vector<Field> more_fields;
};

/// A page has one at most.
std::string form(const Form& form);

/// Each name as a choice, after an empty value with that label.
template <class Names>
std::vector<Choice> any_or_one_of(const std::string& label_of_any, const Names& names) {
  std::vector<Choice> choices{{.label = label_of_any}};
  for (const auto& name : names) {
    choices.push_back({.value = std::string(name)});
  }
  return choices;
}

}  // namespace cs::html
