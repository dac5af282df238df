// The standard streams, and the terminal behind them.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cluster_status/os/bell.h"
#include "cluster_status/text/time.h"

namespace cs::os {

bool input_is_terminal();
bool output_is_terminal();
bool errors_go_to_terminal();
/// False under NO_COLOR, and on a dumb terminal.
bool wants_colour();

struct TerminalSize {
  int64_t columns = 0;
  int64_t rows = 0;
};

TerminalSize terminal_size();

/// False when the reader has gone.
bool write_all(int fd, std::string_view bytes);
bool print(std::string_view text);
void print_error(std::string_view text);
/// Whether the reader of standard output has closed its end.
bool output_is_closed();

/// A line that the user types, without its end. Nothing at the end of input, or once a stop is
/// requested.
std::optional<std::string> read_typed_line();

/// While it lives, the alternate screen is in use and keys arrive unbuffered. The bell rings when
/// the window's size changes.
class FullScreen {
 public:
  explicit FullScreen(const Bell& bell);
  FullScreen(const FullScreen&) = delete;
  FullScreen& operator=(const FullScreen&) = delete;
  ~FullScreen();

  /// What has been typed. It waits up to `wait` for anything or for the bell, and is else empty.
  std::string read_keys(milliseconds wait) const;

 private:
  const Bell& bell_;
  bool has_keyboard_;
};

}  // namespace cs::os
