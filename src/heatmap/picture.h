// A map as one SVG picture.

#pragma once

#include <string>

#include "map.h"
#include "square_painter.h"

namespace cs::heatmap {

/// A file, with the title, the notes and the key in it.
std::string paint_picture(const Map& map);

/// For a page, which has those and the definitions elsewhere.
std::string paint_picture_in_page(const Map& map, SquarePainter& squares);

}  // namespace cs::heatmap
