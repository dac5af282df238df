// The squares of a map, wherever they are put.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "cluster_status/model/job.h"
#include "map.h"
#include "squares.h"

namespace cs::heatmap {

/// In the units of the drawing. A square itself is 40 wide.
inline constexpr int64_t kSquarePitch = 46;

/// Text from x = 0 that is squeezed where it would be wider than `room`.
std::string fitted_text_svg(std::string_view text, int64_t baseline, int64_t font_size,
                            int64_t room);

class SquarePainter {
 public:
  explicit SquarePainter(const Map& map);

  /// Of a square with the labels under it.
  int64_t height() const;
  std::string square_svg(const MapNode& node, const Square& square, int64_t x, int64_t y);

  /// Of the user's icon, which lies in the 35 by 14 units that end at x = 14.
  std::string icon_address(const std::string& user);
  /// The icons that have been asked for so far.
  std::string definitions() const;

 private:
  std::string tooltip(const MapNode& node, const Square& square, bool shows_use) const;
  std::string shapes_svg(const MapNode& node, const Square& square, bool shows_use) const;
  const Job& job_to_show(const Square& square) const;
  std::string job_details_svg(const Square& square);

  const Map& map_;
  const MapOptions& options_;
  bool with_hosts_;
  bool with_jobs_;
  std::map<std::string, size_t> icon_numbers_;
};

}  // namespace cs::heatmap
