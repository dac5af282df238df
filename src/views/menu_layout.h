// What the ways to draw a menu share.

#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "cluster_status/views/menu.h"

namespace cs::views {

/// A line as it is drawn. One that wraps becomes several.
struct LaidLine {
  const MenuLine* source = nullptr;
  /// Printable, padded to their columns, and with the gaps in front of them. None for a rule.
  std::vector<MenuCell> cells;
};

struct Room {
  /// In columns. A table that is wider loses columns, and prose wraps.
  int64_t width = 0;
  /// For each level of submenu.
  int64_t indent = 0;
  /// Otherwise only a line that is all prose wraps, and the prose in a table is cut.
  bool wraps_tables = true;
};

std::vector<LaidLine> lay_out_lines(const std::vector<const MenuLine*>& lines, const Room& room);

/// The lines that a terminal shows: no actions, and the submenus only of the lines that are open.
std::vector<const MenuLine*> visible_lines(const Menu& menu,
                                           const std::function<bool(const MenuLine&)>& is_open);

/// The line is one of the menu's.
bool has_submenu(const Menu& menu, const MenuLine& line);

}  // namespace cs::views
