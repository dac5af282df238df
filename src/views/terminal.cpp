#include "cluster_status/views/terminal.h"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/views/tone.h"
#include "menu_layout.h"

namespace cs::views {
namespace {

constexpr int64_t kWidestLine = 1000;

constexpr std::string_view kCursorHome = "\x1b[H";
constexpr std::string_view kClearLine = "\x1b[2K";
constexpr std::string_view kClearBelow = "\x1b[J";
// The arrow keys send these after an escape.
constexpr std::string_view kArrowUp = "[A";
constexpr std::string_view kArrowDown = "[B";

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

int64_t line_width_for(int64_t width) { return width == 0 ? kWidestLine : width; }

}  // namespace

std::string menu_body_text(const Menu& menu, int64_t width, const CellDrawer& draw) {
  std::string text;
  bool needs_gap = true;
  for (MenuLine& line : lay_out_menu(menu, width, Submenus::Indent)) {
    if (line.is_rule()) {
      needs_gap = true;
    }
    if (line.is_rule() || !line.action.empty()) continue;
    if (!line.link.empty()) {
      line.cells = {{.text = line.link, .tone = Tone::Faint}};
    }

    if (needs_gap) {
      text += '\n';
    }
    needs_gap = false;
    text += join_cells(line, line_width_for(width), draw) + '\n';
  }
  return text;
}

std::string terminal_text(const Menu& menu, int64_t width, bool with_colour) {
  const CellDrawer draw = [&](const MenuCell& cell) {
    const auto code = ansi_code(cell.tone);
    return with_colour && code ? fmt::format("\x1b[{}m{}\x1b[0m", *code, cell.text) : cell.text;
  };
  return join_cells(title_line(menu), line_width_for(width), draw) + '\n' +
         menu_body_text(menu, width, draw);
}

std::string ScrollView::frame(std::string_view text, int64_t columns, int64_t rows) {
  const auto lines = split(trim(text), '\n');
  page_ = std::max<int64_t>(1, rows - 1);
  top_ = std::clamp<int64_t>(top_, 0, std::max<int64_t>(0, count_of(lines) - page_));

  std::string frame(kCursorHome);
  for (int64_t i = top_; i < std::min(top_ + page_, count_of(lines)); ++i) {
    frame += fmt::format("{}{}\n", kClearLine, lines[static_cast<size_t>(i)]);
  }
  std::string help = "q quit  r refresh";
  if (count_of(lines) > page_) {
    help += "  j/k scroll";
  }
  // Writing in the last column would scroll some terminals.
  help.resize(std::min(help.size(), static_cast<size_t>(std::max<int64_t>(0, columns - 1))));
  return fmt::format("{}{}{}", frame, kClearBelow, help);
}

void ScrollView::handle_keys(std::string_view keys) {
  if (contains_any(keys, {"j", kArrowDown})) {
    ++top_;
  } else if (contains_any(keys, {"k", kArrowUp})) {
    --top_;
  } else if (contains(keys, ' ')) {
    top_ += page_;
  }
}

}  // namespace cs::views
