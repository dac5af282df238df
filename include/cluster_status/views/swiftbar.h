// The menu as SwiftBar reads it.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/views/menu.h"

namespace cs::views {

/// `program` is this binary's path, for the actions.
std::string swiftbar_text(const Menu& menu, std::string_view program);

/// A frame of a stream, in the pieces to write: whole lines, at most 512 bytes to a piece, and then
/// the separator. That way no read of the pipe splits a character or the separator.
std::vector<std::string_view> frame_pieces(std::string_view frame);

}  // namespace cs::views
