#include "cluster_status/text/log_text.h"

#include <vector>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs {
namespace {

constexpr char kEscapeByte = '\x1b';

// `rest` follows an escape byte. ECMA-48 has the forms.
void skip_escape_sequence(std::string_view& rest) {
  if (rest.empty()) return;
  if (contains("]PX^_", rest.front())) {
    // A string, such as a title or a link, runs to a bell or to the escape that ends it.
    take_while(rest, [](char c) { return c != '\a' && c != kEscapeByte; });
    consume_prefix(rest, "\a");
    return;
  }
  const char last_before_final = consume_prefix(rest, "[") ? '?' : '/';
  take_while(rest, [&](char c) { return c >= ' ' && c <= last_before_final; });
  if (!rest.empty() && rest.front() > ' ' && is_ascii(rest.front())) {
    rest.remove_prefix(1);
  }
}

std::string without_terminal_commands(std::string_view rest) {
  std::string text;
  while (!rest.empty()) {
    const char c = rest.front();
    rest.remove_prefix(1);
    if (c == kEscapeByte) {
      skip_escape_sequence(rest);
    } else if (c == '\b') {
      remove_last_character(text);
    } else if (c != '\0' && c != '\a') {
      text += c;
    }
  }
  return text;
}

// A line may end in a carriage return, or a bar be wiped with blanks.
std::string last_state_of(std::string_view line) {
  while (contains(line, '\r')) {
    const std::string_view state = after_last(line, '\r');
    if (std::string text = without_terminal_commands(state); !trim(text).empty()) return text;
    line.remove_suffix(state.size() + 1);
  }
  return without_terminal_commands(line);
}

}  // namespace

std::string shown_line(std::string_view line) {
  const std::string state = last_state_of(line);
  std::vector<std::string> cells;
  for (const std::string_view cell : split(state, '\t')) {
    cells.push_back(printable(cell));
  }
  return join(cells, "\t");
}

std::string_view last_lines(std::string_view text, int64_t count) {
  size_t start = text.size();
  for (; count > 0 && start > 0; --count) {
    const size_t line_feed = start < 2 ? std::string_view::npos : text.rfind('\n', start - 2);
    start = line_feed == std::string_view::npos ? 0 : line_feed + 1;
  }
  return text.substr(start);
}

std::string shown_text(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    shown += shown_line(take_until(text, '\n')) + '\n';
  }
  return shown;
}

}  // namespace cs
