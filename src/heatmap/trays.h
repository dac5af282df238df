// A map as a row of trays that wraps as words do, so that it fits any window.

#pragma once

#include <functional>
#include <string>

#include "cluster_status/html/parts.h"
#include "map.h"
#include "square_painter.h"

namespace cs::heatmap {

/// Makes a text into a link that searches for it. In a file, it stays a text.
struct SearchLinks {
  std::function<std::string(const std::string& text)> address_for;

  html::Link to(const std::string& text) const {
    return {.text = text, .address = address_for ? address_for(text) : ""};
  }
};

/// The nodes come under the headings of their types.
std::string trays_html(const Map& map, SquarePainter& squares, const SearchLinks& links);

}  // namespace cs::heatmap
