#include "menu_html.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/html/parts.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/views/tone.h"

namespace cs::server {
namespace {

using views::MenuCell;
using views::MenuLine;
using views::MenuTable;

struct MenuItem {
  const MenuLine* line = nullptr;
  std::span<const MenuLine> submenu;
  /// It stays the same in the next menu.
  std::string id;
};

std::vector<MenuItem> items_of(std::span<const MenuLine> lines, const std::string& parent_id) {
  std::vector<MenuItem> items;
  size_t at = 0;
  while (at < lines.size()) {
    size_t end = at + 1;
    while (end < lines.size() && lines[end].depth > lines[at].depth) {
      ++end;
    }
    if (!lines[at].is_rule()) {
      items.push_back({.line = &lines[at],
                       .submenu = lines.subspan(at + 1, end - at - 1),
                       .id = "row-" + digest(parent_id + lines[at].key)});
    }
    at = end;
  }
  return items;
}

std::string_view kind_class(MenuCell::Kind kind) {
  switch (kind) {
    case MenuCell::Kind::Mark:
      return "mark";
    case MenuCell::Kind::Figure:
      return "figure";
    case MenuCell::Kind::Bar:
      return "meter";
    case MenuCell::Kind::Prose:
      return "prose";
    case MenuCell::Kind::Text:
    case MenuCell::Kind::Verbatim:
      break;
  }
  return "text";
}

// The figures beside a bar say the same.
std::string content_html(const MenuCell& cell) {
  if (cell.kind != MenuCell::Kind::Bar) return escape_markup(cell.text);
  const size_t filled = count_parts(cell.text, views::kBarFilled);
  const size_t whole = filled + count_parts(cell.text, views::kBarEmpty);
  if (whole == 0) return "";
  return fmt::format(R"(<span><i style="width:{}%"></i></span>)", 100 * filled / whole);
}

bool is_heading(const MenuLine& line) {
  return line.key.empty() && line.table != MenuTable::Cards && line.table != MenuTable::Bars;
}

// A row's details are in the next one, which the style sheet shows while its name is open.
std::string row_html(const MenuItem& item, size_t columns) {
  const std::vector<MenuCell>& cells = item.line->cells;
  const auto name = std::ranges::find(cells, MenuCell::Kind::Text, &MenuCell::kind);
  std::string html = "<tr>";
  for (auto cell = cells.begin(); cell != cells.end(); ++cell) {
    const bool is_last_prose = cell + 1 == cells.end() && cell->kind == MenuCell::Kind::Prose;
    const bool opens = cell == name && !item.submenu.empty();
    html +=
        fmt::format(R"(<{0} class="{1} {2}" colspan="{3}">{4}</{0}>)",
                    is_heading(*item.line) && !cell->text.empty() ? "th" : "td",
                    cell == name ? "name" : kind_class(cell->kind), views::tone_name(cell->tone),
                    is_last_prose ? columns - cells.size() + 1 : 1,
                    opens ? html::folded(item.id, cell->text, "") : content_html(*cell));
  }
  html += "</tr>\n";
  if (item.submenu.empty()) return html;
  return html + fmt::format("<tr class=\"detail\"><td colspan=\"{}\">{}</td></tr>\n", columns,
                            menu_html(item.submenu, item.id));
}

std::string rows_html(std::span<const MenuItem> rows) {
  size_t columns = 0;
  for (const MenuItem& row : rows) {
    columns = std::max(columns, row.line->cells.size());
  }
  const bool is_of_jobs = rows.front().line->table == MenuTable::Jobs;
  std::string html = fmt::format(R"(<table class="menu{}">)", is_of_jobs ? " jobs" : "");
  for (const MenuItem& row : rows) {
    html += row_html(row, columns);
  }
  return html + "</table>";
}

std::string text_html(const MenuItem& item) {
  const MenuCell& cell = item.line->cells.front();
  if (item.submenu.empty()) return html::paragraph(cell.text, views::tone_name(cell.tone));
  return fmt::format(R"(<details id="{}"><summary class="{}">{}</summary>{}</details>)", item.id,
                     views::tone_name(cell.tone), escape_markup(cell.text),
                     menu_html(item.submenu, item.id));
}

}  // namespace

std::string menu_html(std::span<const MenuLine> lines, const std::string& id) {
  const std::vector<MenuItem> items = items_of(lines, id);
  std::string html;
  auto item = items.begin();
  while (item != items.end()) {
    const MenuTable table = item->line->table;
    if (table == MenuTable::None) {
      html += text_html(*item++);
      continue;
    }
    const auto end = std::find_if(item, items.end(),
                                  [&](const MenuItem& next) { return next.line->table != table; });
    html += rows_html(std::vector(item, end));
    item = end;
  }
  return html;
}

}  // namespace cs::server
