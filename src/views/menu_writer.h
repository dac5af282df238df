#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/views/menu.h"
#include "cluster_status/views/tone.h"

namespace cs::views {

/// Adds lines to a menu, for the code that builds its parts.
class MenuWriter {
 public:
  MenuLine& add_text(std::string text, Tone tone = Tone::Plain, int indent = 0);
  /// The same, unless the text is empty.
  void add_note(std::string text, Tone tone, int indent = 1);
  MenuLine& add_row(MenuTable table, int indent, std::vector<MenuCell> cells);
  /// There is never one at the top, nor two in a row.
  void add_rule();
  /// A row for each measured card.
  void add_cards(const std::vector<Card>& cards, int indent, int depth);

  std::vector<MenuLine> finish() { return std::move(lines_); }

 private:
  std::vector<MenuLine> lines_;
};

struct BarShares {
  int64_t used = 0;
  int64_t blocked = 0;
  int64_t total = 0;
};

std::string bar_text(const BarShares& shares, int64_t width = 16);

/// A name from the cluster, cut to the width that the menu gives names.
std::string short_name(std::string_view name);

/// Between the parts of a line.
inline constexpr std::string_view kMenuSeparator = " · ";

}  // namespace cs::views
