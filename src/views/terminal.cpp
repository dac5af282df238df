#include "cluster_status/views/terminal.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include <fmt/format.h>

#include "cluster_status/text/strings.h"
#include "cluster_status/views/tone.h"
#include "menu_layout.h"

namespace cs::views {
namespace {

std::optional<int> ansi_code(Tone tone) {
  switch (tone) {
    case Tone::Strong:
      return 1;
    case Tone::Faint:
      return 2;
    case Tone::Bad:
      return 31;
    case Tone::Good:
      return 32;
    case Tone::Warn:
      return 33;
    case Tone::Plain:
      break;
  }
  return std::nullopt;
}

std::string in_tone(std::string_view text, Tone tone) {
  const auto code = ansi_code(tone);
  return code && !text.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", *code, text) : std::string(text);
}

}  // namespace

std::string terminal_text(const Menu& menu, int64_t width, bool with_colour) {
  std::string text;
  const auto lines = visible_lines(menu, [](const MenuLine& line) { return line.is_open; });
  for (const LaidLine& line : lay_out_lines(lines, {.width = width, .indent = 2})) {
    for (const MenuCell& cell : line.cells) {
      text += with_colour ? coloured(cell) : cell.text;
    }
    text += '\n';
  }
  return text;
}

// With colour to tell its parts, a bar is a thin line, which does not run into the one below it.
std::string coloured(const MenuCell& cell) {
  if (cell.kind != MenuCell::Kind::Bar) return in_tone(cell.text, cell.tone);
  const std::string_view text = cell.text;
  const size_t filled = std::min(text.find(kBarEmpty), text.size());
  return in_tone(replace_all(text.substr(0, filled), kBarFilled, "━"), cell.tone) +
         in_tone(replace_all(text.substr(filled), kBarEmpty, "─"), Tone::Faint);
}

}  // namespace cs::views
