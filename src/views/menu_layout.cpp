#include "menu_layout.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "cluster_status/model/availability.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs::views {
namespace {

using Kind = MenuCell::Kind;

constexpr int64_t kCellGap = 2;
constexpr size_t kMostWrappedLines = 6;
constexpr size_t kLongestCellBytes = 2000;
// With less room beside the columns, prose goes on a line of its own.
constexpr int64_t kNarrowestProse = 22;

/// The columns of one table. One that is 0 wide is left out.
class Columns {
 public:
  void measure(const std::vector<MenuCell>& cells) {
    columns_.resize(std::max(columns_.size(), cells.size()));
    for (size_t i = 0; i < cells.size(); ++i) {
      if (cells[i].kind == Kind::Prose) continue;
      // The old plugin puts a clock in place of its timer.
      const int64_t width = cells[i].kind == Kind::Verbatim ? 1 : display_width(cells[i].text);
      columns_[i].width = std::max(columns_[i].width, width);
      columns_[i].dispensable = std::max(columns_[i].dispensable, cells[i].dispensable);
    }
  }

  void fit_into(int64_t room) {
    while (total_width() > room) {
      // Of two that are as dispensable, the later goes first.
      const auto next = std::max_element(
          columns_.rbegin(), columns_.rend(),
          [](const Column& a, const Column& b) { return a.dispensable < b.dispensable; });
      if (next->dispensable == 0) return;
      *next = {};
    }
  }

  int64_t width_of(size_t column) const { return columns_[column].width; }

 private:
  struct Column {
    int64_t width = 0;
    int dispensable = 0;
  };

  int64_t total_width() const {
    int64_t total = -kCellGap;
    for (const Column& column : columns_) {
      total += column.width > 0 ? column.width + kCellGap : 0;
    }
    return total;
  }

  std::vector<Column> columns_;
};

class LineWriter {
 public:
  LineWriter(std::vector<LaidLine>& out, const MenuLine& source, const Room& room)
      : out_(out), source_(source), room_(room), indent_(room.indent * source.depth) {
    begin_line(indent_);
  }

  void add(const MenuCell& cell, int64_t column_width) {
    if (cell.kind == Kind::Prose) {
      add_prose(cell);
      return;
    }
    if (column_width == 0) return;
    const int64_t padding = std::max<int64_t>(0, column_width - display_width(cell.text));
    const int64_t padding_in_front = cell.kind == Kind::Figure ? padding : 0;
    const int64_t gap = cell.kind == Kind::Mark ? 1 : kCellGap;
    blanks_ += padding_in_front;
    put(cell, cell.text);
    blanks_ += padding - padding_in_front + gap;
  }

 private:
  void begin_line(int64_t indent) {
    out_.push_back({.source = &source_});
    used_ = 0;
    blanks_ = indent;
  }

  int64_t room_left() const { return room_.width - used_ - blanks_; }

  // Blanks are written only in front of something, so that no line ends in them.
  void put(const MenuCell& like, const std::string& text) {
    const bool is_verbatim = like.kind == Kind::Verbatim;
    if (text.empty() || (room_left() <= 0 && !is_verbatim)) return;
    std::vector<MenuCell>& cells = out_.back().cells;
    const std::string fitting = is_verbatim ? text : ellipsize(text, room_left());
    if (blanks_ > 0) {
      cells.push_back({.text = repeat(" ", blanks_)});
    }
    cells.push_back({.text = fitting, .tone = like.tone, .kind = like.kind});
    used_ += blanks_ + (is_verbatim ? 1 : display_width(fitting));
    blanks_ = 0;
  }

  void add_prose(const MenuCell& cell) {
    const bool is_in_table = source_.table != MenuTable::None;
    if (display_width(cell.text) <= room_left() || (is_in_table && !room_.wraps_tables) ||
        cell.text.empty()) {
      put(cell, cell.text);
      return;
    }
    if (is_in_table && room_left() < kNarrowestProse) {
      begin_line(indent_ + kCellGap);
    }
    const int64_t later_indent = used_ + blanks_ + (is_in_table ? 0 : kCellGap);
    const std::vector<std::string> parts =
        wrap_words(cell.text, std::max<int64_t>(4, room_.width - later_indent), kMostWrappedLines);
    for (size_t i = 0; i < parts.size(); ++i) {
      if (i > 0) {
        begin_line(later_indent);
      }
      put(cell, parts[i]);
    }
  }

  std::vector<LaidLine>& out_;
  const MenuLine& source_;
  const Room& room_;
  int64_t indent_;
  int64_t used_ = 0;
  int64_t blanks_ = 0;
};

std::vector<MenuCell> printable_cells(const MenuLine& line) {
  std::vector<MenuCell> cells = line.cells;
  for (MenuCell& cell : cells) {
    cell.text = printable(std::string_view(cell.text).substr(0, kLongestCellBytes));
  }
  return cells;
}

}  // namespace

std::vector<LaidLine> lay_out_lines(const std::vector<const MenuLine*>& lines, const Room& room) {
  struct Measured {
    std::vector<MenuCell> cells;
    Columns* columns = nullptr;
  };
  std::map<std::pair<const MenuLine*, MenuTable>, Columns> tables;
  std::vector<Measured> measured;
  measured.reserve(lines.size());
  // By depth, the last line that was seen. The lines of the top level have the last rule for
  // parent.
  std::vector<const MenuLine*> parents{nullptr};
  for (const MenuLine* line : lines) {
    parents.resize(static_cast<size_t>(line->depth) + 1);
    if (line->is_rule()) {
      parents.back() = line;
    }
    measured.push_back(
        {.cells = printable_cells(*line), .columns = &tables[{parents.back(), line->table}]});
    measured.back().columns->measure(measured.back().cells);
    parents.push_back(line);
  }

  std::vector<LaidLine> laid;
  for (size_t i = 0; i < lines.size(); ++i) {
    Columns& columns = *measured[i].columns;
    columns.fit_into(room.width - room.indent * lines[i]->depth);
    LineWriter writer(laid, *lines[i], room);
    for (size_t column = 0; column < measured[i].cells.size(); ++column) {
      writer.add(measured[i].cells[column], columns.width_of(column));
    }
  }
  return laid;
}

std::vector<const MenuLine*> visible_lines(const Menu& menu,
                                           const std::function<bool(const MenuLine&)>& is_open) {
  std::vector<const MenuLine*> lines;
  int deepest = 0;
  for (const MenuLine& line : menu.lines) {
    if (line.depth > deepest || !line.action.empty()) continue;
    lines.push_back(&line);
    deepest = is_open(line) ? line.depth + 1 : line.depth;
  }
  return lines;
}

bool has_submenu(const Menu& menu, const MenuLine& line) {
  return &line != &menu.lines.back() && std::next(&line)->depth > line.depth;
}

}  // namespace cs::views
