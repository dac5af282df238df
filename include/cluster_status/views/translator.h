// The one catalogue of translations, for the menu, the terminal, the notifications and the card.

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/text/language.h"
#include "cluster_status/text/strings.h"

namespace cs::views {

struct Translation {
  /// A pattern for fmt, which is also the key.
  std::string_view english;
  std::string_view chinese;
};

/// What the card says by itself. It gets these in the JSON.
std::span<const Translation> card_translations();
/// All the rest.
std::span<const Translation> other_translations();

/// By convention an instance is named `tr`, and is called with a literal. A test looks for such
/// calls, and demands a translation for each.
class Translator {
 public:
  explicit Translator(Language language) : language_(language) {}

  /// The pattern is always ours. Outside text goes in the arguments.
  template <class... Arguments>
  std::string operator()(std::string_view english, const Arguments&... arguments) const {
    return fmt::format(fmt::runtime(pattern_for(english)), arguments...);
  }

  Language language() const { return language_; }
  /// With this language's comma between them.
  std::string list(const std::vector<std::string>& items) const {
    return join(items, pattern_for(", "));
  }

 private:
  std::string_view pattern_for(std::string_view english) const;

  Language language_;
};

}  // namespace cs::views
