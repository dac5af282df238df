// One menu, drawn for SwiftBar or for a terminal. Its text is raw; each dialect makes it safe.
#pragma once

#include "cluster_status/model/report.h"

namespace cs::views {

enum class Tone { Plain, Strong, Faint, Good, Warn, Bad };

struct Cell {
  std::string text;
  Tone tone = Tone::Plain;
  bool right = false;
  /// Ours, to be printed as it is: the old plugin's timer.
  bool verbatim = false;
};

struct Line {
  /// None makes a rule.
  std::vector<Cell> cells;
  /// Lines with the same number, other than 0, have their cells aligned. The others are prose, and wrap.
  int table = 0;
  int indent = 0;
  /// Levels of submenu.
  int depth = 0;
  /// Our own arguments to run on a click, or an address to open.
  Strings action = {};
  std::string link = {};
  bool needs_terminal = false;
};

struct Menu {
  Cell title;
  std::vector<Line> lines;
};

struct MenuStyle {
  enum class Clock { AsRead, Placeholder, Minutes, Seconds };
  /// `Minutes` and `Seconds` run on from the time of the data to `now`.
  Clock clock = Clock::AsRead;
  Int now = 0;
};

Menu build_menu(const Overview& overview, const MenuStyle& style);

/// `program` is this binary's path, for the actions.
std::string swiftbar_text(const Menu& menu, View program);
/// For a <pre> element, with a class t0 to t5 for each tone.
std::string html_text(const Menu& menu);
/// A `width` of 0 cuts nothing.
std::string terminal_text(const Menu& menu, Int width, bool colour);

}  // namespace cs::views
