// From the menu to the rows of `--watch`: which are open, and which pass the filter.

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/availability.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/menu.h"
#include "cluster_status/views/terminal.h"
#include "cluster_status/views/watch_view.h"
#include "menu_layout.h"

namespace cs::views {
namespace {

// For the cursor. The last column stays empty, since writing there scrolls some terminals.
constexpr int64_t kMargins = 3;

bool mentions(const MenuLine& line, std::string_view filter) {
  return std::ranges::any_of(
      line.cells, [&](const MenuCell& cell) { return contains(to_lower(cell.text), filter); });
}

/// The menu's lines after a filter, with what tells each from the others.
struct FilteredMenu {
  Menu menu;
  std::vector<std::string> paths;
};

size_t end_of_submenu(const std::vector<MenuLine>& lines, size_t parent) {
  size_t end = parent + 1;
  while (end < lines.size() && lines[end].depth > lines[parent].depth) {
    ++end;
  }
  return end;
}

// A row passes if it or its details mention the filter. Headings and notes always do.
FilteredMenu filter_menu(const Menu& menu, std::string_view filter) {
  FilteredMenu result;
  // By depth, the path of the last line.
  std::vector<std::string> parents{""};
  size_t passed_until = 0;
  const std::vector<MenuLine>& lines = menu.lines;
  for (size_t i = 0; i < lines.size(); ++i) {
    const MenuLine& line = lines[i];
    const bool is_judged = !filter.empty() && !line.key.empty() && i >= passed_until;
    if (is_judged) {
      const size_t end = end_of_submenu(lines, i);
      const auto passes = [&](const MenuLine& one) { return mentions(one, filter); };
      if (std::ranges::none_of(std::span(lines).subspan(i, end - i), passes)) {
        i = end - 1;
        continue;
      }
      passed_until = line.is_list ? i : end;
    }

    parents.resize(static_cast<size_t>(line.depth) + 1);
    // A job that moves into or out of a list stays the same row.
    const std::string path =
        fmt::format("{}\n{}", parents.back(), line.key.empty() ? std::to_string(i) : line.key);
    parents.push_back(line.is_list ? parents.back() : path);
    result.paths.push_back(path);
    result.menu.lines.push_back(line);
    result.menu.lines.back().is_open = is_judged && line.is_list;
  }
  return result;
}

}  // namespace

void WatchView::build() {
  menu_ = build_menu(overview_, {.surface = MenuStyle::Surface::Watch,
                                 .lens = lens_,
                                 .clock = MenuStyle::Clock::Seconds,
                                 .now = now_,
                                 .width = screen_.columns - kMargins});
  const MenuCell& headline = menu_.lines.front().cells.front();
  headline_ = in_style(excerpt(headline.text, std::max<int64_t>(1, screen_.columns - kMargins)),
                       headline.tone);
  menu_.lines.erase(menu_.lines.begin());
  lay_out();
}

void WatchView::lay_out() {
  const FilteredMenu filtered = filter_menu(menu_, to_lower(filter_));
  const auto path_of = [&](const MenuLine& line) -> const std::string& {
    return filtered.paths[static_cast<size_t>(&line - filtered.menu.lines.data())];
  };
  const auto is_open = [&](const MenuLine& line) {
    return line.is_open || open_paths_.contains(path_of(line));
  };

  rows_.clear();
  const MenuLine* last = nullptr;
  const Room room{.width = std::max<int64_t>(1, screen_.columns - kMargins), .indent = 2};
  for (const LaidLine& line : lay_out_lines(visible_lines(filtered.menu, is_open), room)) {
    const MenuLine& source = *line.source;
    if (std::exchange(last, &source) != &source) {
      rows_.push_back({.path = path_of(source),
                       .depth = source.depth,
                       .has_key = !source.key.empty(),
                       .has_submenu = has_submenu(filtered.menu, source),
                       .is_open = is_open(source),
                       .job = source.job});
    }
    std::string& text = rows_.back().lines.emplace_back();
    for (const MenuCell& cell : line.cells) {
      text += with_colour_ ? coloured(cell) : cell.text;
    }
  }

  auto cursor = std::ranges::find(rows_, cursor_path_, &Row::path);
  if (cursor_path_.empty()) {
    cursor = std::ranges::find_if(rows_, &Row::has_key);
  }
  cursor_ = cursor == rows_.end() ? std::min(cursor_, std::max<size_t>(1, rows_.size()) - 1)
                                  : static_cast<size_t>(cursor - rows_.begin());
}

}  // namespace cs::views
