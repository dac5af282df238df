// Small SVG charts. Labels are plain text; instants are seconds since 1970, shown in this machine's zone.
#pragma once

#include "cluster_status/text/strings.h"

namespace cs::views {

/// A value that holds from one instant to another. Where no piece is, nothing is drawn.
struct Piece {
  Int from = 0, to = 0;
  double value = 0;
};

struct Series {
  std::string name;
  View colour;
  std::vector<Piece> pieces = {};
};

struct Dot {
  Int time = 0;
  double height = 0;
  View colour;
  std::string tooltip;
};

struct Bar {
  std::string label;
  double value = 0;
  std::string text;
};

inline constexpr View kBlue = "#2f7fd0";
inline constexpr View kOrange = "#e66101";
inline constexpr View kGrey = "#9aa0aa";

/// `filled` draws the first series as an area.
std::string time_chart(const std::vector<Series>& series, Int from, Int to, bool filled);
/// `key` has only names and colours.
std::string dot_chart(const std::vector<Dot>& dots, const std::vector<Series>& key, Int from, Int to);
std::string bar_chart(const std::vector<Bar>& bars);

}  // namespace cs::views
