#include "menu_layout.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs::views {
namespace {

constexpr int64_t kIndentWidth = 2;
constexpr int64_t kCellGap = 2;
constexpr size_t kMostWrappedLines = 6;
constexpr size_t kLongestCellBytes = 2000;

// It breaks between words, and inside one that is too long for a line.
std::vector<std::string> wrap_prose(const std::string& text, int64_t width) {
  std::vector<std::string> lines{""};
  for (const std::string& word : split_words(text)) {
    if (!lines.back().empty()) {
      if (display_width(lines.back()) + 1 + display_width(word) > width) {
        lines.emplace_back();
      } else {
        lines.back() += ' ';
      }
    }
    std::string_view rest = word;
    while (!rest.empty() && lines.size() <= kMostWrappedLines) {
      if (display_width(lines.back()) >= width - 1 && display_width(rest) > 1) {
        lines.emplace_back();
      }
      lines.back() += take_grapheme(rest).text;
    }
    if (lines.size() > kMostWrappedLines) break;
  }
  return lines;
}

// The lines after the first are indented once more.
void add_wrapped(std::vector<MenuLine>& lines, MenuLine line, int64_t prose_width) {
  const int64_t room = std::max<int64_t>(10, prose_width - kIndentWidth * (line.indent + 1));
  const bool is_prose = line.table == MenuTable::None && line.cells.size() == 1;
  if (!is_prose || prose_width == 0 || display_width(line.cells[0].text) <= room + kIndentWidth) {
    lines.push_back(std::move(line));
    return;
  }
  const int later_indent = line.indent + 1;
  for (const std::string& part : wrap_prose(line.cells[0].text, room)) {
    line.cells[0].text = part;
    lines.push_back(line);
    line.indent = later_indent;
  }
}

void align_tables(std::vector<MenuLine>& lines) {
  std::map<MenuTable, std::vector<int64_t>> widths;
  for (const MenuLine& line : lines) {
    if (line.table == MenuTable::None) continue;
    std::vector<int64_t>& columns = widths[line.table];
    columns.resize(std::max(columns.size(), line.cells.size()));
    for (size_t i = 0; i < line.cells.size(); ++i) {
      columns[i] = std::max(columns[i], display_width(line.cells[i].text));
    }
  }

  for (MenuLine& line : lines) {
    while (line.cells.size() > 1 && line.cells.back().text.empty()) {
      line.cells.pop_back();
    }
    if (line.table == MenuTable::None) continue;
    for (size_t i = 0; i < line.cells.size(); ++i) {
      MenuCell& cell = line.cells[i];
      if (cell.right_aligned) {
        cell.text = pad_left(cell.text, widths[line.table][i]);
      } else if (i + 1 < line.cells.size()) {
        cell.text = pad_right(cell.text, widths[line.table][i]);
      }
    }
  }
}

}  // namespace

std::vector<MenuLine> lay_out_menu(const Menu& menu, int64_t prose_width, Submenus submenus) {
  std::vector<MenuLine> lines;
  for (MenuLine line : menu.lines) {
    if (submenus == Submenus::Indent && line.depth > 0) {
      line.indent += line.depth + 1;
    }
    for (MenuCell& cell : line.cells) {
      cell.text = printable(std::string_view(cell.text).substr(0, kLongestCellBytes));
    }
    add_wrapped(lines, std::move(line), prose_width);
  }
  align_tables(lines);
  return lines;
}

std::string join_cells(const MenuLine& line, int64_t width, const CellDrawer& draw) {
  std::string text = repeat(" ", kIndentWidth * line.indent);
  int64_t left = width - kIndentWidth * line.indent;
  for (size_t i = 0; i < line.cells.size(); ++i) {
    MenuCell cell = line.cells[i];
    if (!cell.verbatim) {
      if (left <= 0) break;
      cell.text = ellipsize(cell.text, left);
    }
    if (i > 0) {
      text += repeat(" ", kCellGap);
    }
    text += draw(cell);
    left -= display_width(cell.text) + kCellGap;
  }
  return text;
}

MenuLine title_line(const Menu& menu) {
  return {.cells = {{.text = printable(menu.title.text), .tone = menu.title.tone}}};
}

}  // namespace cs::views
