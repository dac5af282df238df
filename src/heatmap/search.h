#pragma once

#include <string_view>
#include <vector>

#include "squares.h"

namespace cs::heatmap {

/// Leaves the nodes on which the text finds a user, a job, the node or its type of GPU, in any case
/// of letters. A part of a name counts only where the text is the whole of none, so that "n1" does
/// not find n10.
void keep_matches(std::vector<MapNode>& nodes, std::string_view text);

}  // namespace cs::heatmap
