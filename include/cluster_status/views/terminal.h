// The menu for someone who reads it, and cannot click.

#pragma once

#include <cstdint>
#include <string>

#include "cluster_status/views/menu.h"

namespace cs::views {

/// Rules become blank lines, and only the submenus that are open are shown.
std::string terminal_text(const Menu& menu, int64_t width, bool with_colour);

/// The cell with the escape sequences of its tone.
std::string coloured(const MenuCell& cell);

}  // namespace cs::views
