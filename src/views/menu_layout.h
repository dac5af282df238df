// What the ways to draw a menu share.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cluster_status/views/menu.h"
#include "cluster_status/views/terminal.h"

namespace cs::views {

enum class Submenus { Keep, Indent };

/// The menu's lines with printable cells, each padded to its column. Prose that is wider than
/// `prose_width` becomes several lines, unless that is 0.
std::vector<MenuLine> lay_out_menu(const Menu& menu, int64_t prose_width, Submenus submenus);

/// The cells within `width` columns, two spaces apart. `draw` gets each, cut as need be.
std::string join_cells(const MenuLine& line, int64_t width, const CellDrawer& draw);

/// The menu's title as a line.
MenuLine title_line(const Menu& menu);

}  // namespace cs::views
