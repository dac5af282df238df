#include "cluster_status/scheduler/directives.h"

#include <utility>

#include "cluster_status/text/errors.h"
#include "cluster_status/text/strings.h"

namespace cs::scheduler {

std::vector<std::string> directive_words(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  bool escaped = false;
  char quote = 0;
  for (const char c : line) {
    const bool is_plain = std::exchange(escaped, false);
    if (quote == 0 && is_space(c)) {
      in_word = false;
      continue;
    }
    if (quote == 0 && !is_plain && c == '#') break;
    if (!is_plain && c == '\\') {
      escaped = true;
    } else if (!is_plain && c == quote) {
      quote = 0;
    } else if (!is_plain && quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (std::exchange(in_word, true)) {
      words.back() += c;
    } else {
      words.emplace_back(1, c);
    }
  }
  if (quote != 0) {
    throw UsageError("a quote is not closed");
  }
  return words;
}

}  // namespace cs::scheduler
