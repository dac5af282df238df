// The menu for someone who reads it, and cannot click.

#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "cluster_status/views/menu.h"

namespace cs::views {

/// Gives a cell's text, safe for the place where it is shown and in its tone.
using CellDrawer = std::function<std::string(const MenuCell&)>;

/// Rules become blank lines, and only the submenus that are open are shown.
std::string menu_text(const Menu& menu, int64_t width, const CellDrawer& draw);

std::string terminal_text(const Menu& menu, int64_t width, bool with_colour);

/// The cell with the escape sequences of its tone.
std::string coloured(const MenuCell& cell);

}  // namespace cs::views
