#include "cluster_status/views/translator.h"

#include <algorithm>

namespace cs::views {

std::string_view Translator::pattern_for(std::string_view english) const {
  if (language_ == Language::English) return english;
  for (const auto catalogue : {card_translations(), other_translations()}) {
    const auto found = std::ranges::find(catalogue, english, &Translation::english);
    if (found != catalogue.end()) return found->chinese;
  }
  return english;
}

}  // namespace cs::views
