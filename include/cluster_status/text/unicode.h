// UTF-8 from outside: its repair, its width on a terminal, and cutting it to fit.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cs {

/// Without its byte-order mark, with LF line ends, and converted from UTF-16 where the mark says
/// so.
std::string decode_text_file(std::string_view bytes);

/// Valid UTF-8 on one line. Controls and line breaks become spaces, direction marks go, and a bad
/// byte becomes U+FFFD.
std::string printable(std::string_view text);

/// The printable start of a value, for a message that quotes it.
std::string excerpt(std::string_view text, int64_t width = 40);

/// What a reader sees as one character: a letter with its marks, a flag, or a joined emoji.
struct Grapheme {
  std::string_view text;
  /// In terminal columns.
  int64_t width = 0;
};

/// Removes and returns the first grapheme of a text that is not empty.
Grapheme take_grapheme(std::string_view& text);

/// In terminal columns.
int64_t display_width(std::string_view text);

/// At most `width` columns, ending in an ellipsis when cut. A grapheme is never split.
std::string ellipsize(std::string_view text, int64_t width);

/// The same for a name, whose end often tells it from its like: the ellipsis is in the middle.
std::string cut_in_middle(std::string_view text, int64_t width);

/// As a backspace does, with all its bytes.
void remove_last_character(std::string& text);

/// It breaks between words, and inside one that is too long for a line. It stops after one line
/// more than `most_lines`.
std::vector<std::string> wrap_words(const std::string& text, int64_t width, size_t most_lines);

std::string pad_right(std::string_view text, int64_t width);
std::string pad_left(std::string_view text, int64_t width);

using TableRows = std::vector<std::vector<std::string>>;

/// Printable cells in aligned columns, a row a line.
std::string format_table(const TableRows& rows);

}  // namespace cs
