// The menu as SwiftBar reads it.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/text/time.h"
#include "cluster_status/views/menu.h"

namespace cs::views {

/// `program` is this binary's path, for the actions.
std::string swiftbar_text(const Menu& menu, std::string_view program);

/// A frame of a stream, in the pieces to write: whole lines, at most 512 bytes to a piece, and then
/// the separator. That way no read of the pipe splits a character or the separator.
std::vector<std::string_view> frame_pieces(std::string_view frame);

/// SwiftBar keeps every byte that a stream prints. This holds a day's frames under 20 MB.
class FrameBudget {
 public:
  /// Whether the frame may go out. `uptime` is any clock that never goes back. An urgent frame may
  /// run up a debt.
  bool try_to_spend(size_t bytes, bool urgent, milliseconds uptime);

 private:
  static constexpr double kBurstBytes = 500'000;
  static constexpr double kBytesPerDay = 17'000'000;

  double bytes_left_ = kBurstBytes;
  milliseconds refilled_at_ = 0ms;
};

}  // namespace cs::views
