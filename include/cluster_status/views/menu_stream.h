#pragma once

#include <optional>
#include <string>
#include <utility>

#include "cluster_status/text/language.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/menu.h"

namespace cs::views {

/// Chooses the frames of a stream. SwiftBar keeps every byte of them, so they have a budget that
/// holds a day under 20 MB. A new title always goes out at once, with as much of the menu as the
/// budget then allows. Other changes wait for the budget, for two minutes at most.
class MenuStream {
 public:
  /// `program` is as for `swiftbar_text`.
  explicit MenuStream(std::string program) : program_(std::move(program)) {}
  /// An upgrade may move it while the stream runs.
  void set_program(std::string program) { program_ = std::move(program); }

  /// Nothing where no frame is to go out now. `uptime` is any clock that never goes back.
  std::optional<std::string> next_frame(const Menu& menu, Language language, milliseconds uptime);
  /// The same with no budget.
  std::optional<std::string> next_whole_frame(const Menu& menu);

 private:
  static constexpr double kBurstBytes = 500'000;
  static constexpr double kBytesPerDay = 17'000'000;

  void refill(milliseconds uptime);
  std::string shortened_frame(const Menu& menu, Language language) const;

  std::string program_;
  double bytes_left_ = kBurstBytes;
  milliseconds refilled_at_ = 0ms;

  /// The whole text of the menu that last went out, and whether all of that did.
  std::string shown_;
  bool is_shown_whole_ = true;
  milliseconds shown_at_ = 0ms;
};

}  // namespace cs::views
