// One menu, which is drawn for SwiftBar, a terminal or a page. Its text is raw, and each of those
// makes it safe in its own way.

#pragma once

#include <string>
#include <vector>

#include "cluster_status/model/report.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/tone.h"

namespace cs::views {

struct MenuCell {
  std::string text;
  Tone tone = Tone::Plain;
  bool right_aligned = false;
  /// It is ours, and is to be printed as it is: the old plugin's timer.
  bool verbatim = false;
};

/// The cells of all the lines of one table are aligned.
enum class MenuTable { None, Bars, Nodes, Running, Cards, Waiting, Ended };

struct MenuLine {
  std::vector<MenuCell> cells;
  /// A line outside any table is prose, and wraps.
  MenuTable table = MenuTable::None;
  int indent = 0;
  /// Levels of submenu.
  int depth = 0;
  /// Our own arguments to run on a click.
  std::vector<std::string> action;
  bool action_needs_terminal = false;
  /// An address to open on a click.
  std::string link;

  bool is_rule() const { return cells.empty(); }
};

struct Menu {
  MenuCell title;
  std::vector<MenuLine> lines;
};

struct MenuStyle {
  enum class Clock {
    /// As it stood when the data was read.
    AsRead,
    /// For the old plugin to fill in.
    Placeholder,
    // These two run on from the time of the data to `now`.
    Minutes,
    Seconds
  };

  Clock clock = Clock::AsRead;
  sys_seconds now;

  bool is_live() const { return clock == Clock::Minutes || clock == Clock::Seconds; }
};

Menu build_menu(const Overview& overview, const MenuStyle& style);

}  // namespace cs::views
