// A map in a page, with its key and the lists beside it.

#pragma once

#include <string>
#include <string_view>

#include "map.h"
#include "trays.h"

namespace cs::heatmap {

std::string map_panels_html(const Map& map, const SearchLinks& links);

// A page needs each of these once, however many maps it has.
std::string shared_definitions_html();
std::string_view map_page_css();

}  // namespace cs::heatmap
