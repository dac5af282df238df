// Small charts, as wide as their panel. Labels are plain text, and moments are shown in this
// machine's zone.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/text/time.h"

namespace cs::html {

inline constexpr std::string_view kBlue = "#2f7fd0";
inline constexpr std::string_view kOrange = "#e66101";
inline constexpr std::string_view kGrey = "#9aa0aa";

/// A value that holds from one moment to another. Where no piece is, nothing is drawn.
struct Piece {
  sys_seconds from;
  sys_seconds to;
  double value = 0;
};

struct Series {
  std::string name;
  std::string_view colour;
  std::vector<Piece> pieces;
};

struct Dot {
  sys_seconds time;
  double height = 0;
  std::string_view colour;
  std::string tooltip;
};

struct Bar {
  std::string label;
  double value = 0;
  /// What stands at its end.
  std::string text;
};

struct Period {
  sys_seconds from;
  sys_seconds to;
};

/// The area under the first series is filled.
std::string time_chart(const std::vector<Series>& series, Period period);

/// Of `key`, only the names and the colours are used.
std::string dot_chart(const std::vector<Dot>& dots, const std::vector<Series>& key, Period period);

std::string bar_chart(const std::vector<Bar>& bars);

}  // namespace cs::html
