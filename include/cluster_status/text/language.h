#pragma once

#include <string_view>

namespace cs {

/// The languages that the card, the menu and the notifications speak.
enum class Language { English, Chinese };

/// As UI_LANG and the JSON write it.
constexpr std::string_view language_code(Language language) {
  return language == Language::Chinese ? "zh" : "en";
}

}  // namespace cs
