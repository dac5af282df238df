// The menu for someone who reads it, and cannot click.

#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "cluster_status/views/menu.h"

namespace cs::views {

/// Gives a cell's text, safe for the place where it is shown and in its tone.
using CellDrawer = std::function<std::string(const MenuCell&)>;

/// Without the title. Rules become blank lines, and actions go. A `width` of 0 wraps nothing.
std::string menu_body_text(const Menu& menu, int64_t width, const CellDrawer& draw);

std::string terminal_text(const Menu& menu, int64_t width, bool with_colour);

/// The part of a text that `--watch` has room for.
class ScrollView {
 public:
  /// What redraws a whole screen of that size, with a line of help at the bottom.
  std::string frame(std::string_view text, int64_t columns, int64_t rows);
  /// j, k and the arrows scroll by a line, and the space bar by a page.
  void handle_keys(std::string_view keys);

 private:
  int64_t top_ = 0;
  int64_t page_ = 1;
};

}  // namespace cs::views
