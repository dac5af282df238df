// What a job writes to its output, made fit to show. It may hold any bytes.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cs {

/// What a terminal would end up showing of one line: the last state of a progress bar, with no
/// escape sequence and no control character but the tab.
std::string shown_line(std::string_view line);

/// The end of a text, from the start of the last `count` lines.
std::string_view last_lines(std::string_view text, int64_t count);

/// Each line as `shown_line` gives it, and with a line feed.
std::string shown_text(std::string_view text);

}  // namespace cs
